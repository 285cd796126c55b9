# Makes the simulated tables beside this script, and R's results for them in expected.json.
# Run it from this folder: Rscript make_expected.R
# Needs afex, car, emmeans, jsonlite, lmerTest and multcompView.
suppressMessages({library(afex); library(emmeans); library(multcompView)})
options(contrasts = c("contr.sum", "contr.poly"))
set.seed(2007)

latin_square <- function(systems, people = 12, items = 12) {
  d <- expand.grid(item = seq_len(items), participant = seq_len(people))
  k <- (d$item + d$participant) %% systems + 1
  d$system <- letters[k]
  d$domain <- ifelse(d$item > items / 2, "people", "furniture")
  d$rt_ms <- round(exp(7.6 + 0.12 * k + rnorm(people, 0, 0.1)[d$participant] +
    rnorm(items, 0, 0.1)[d$item] + rnorm(nrow(d), 0, 0.25)), 1)
  d$correct <- rbinom(nrow(d), 1, 1 - 0.07 * k)
  d$dice <- round(plogis(rnorm(nrow(d), 1 - 0.3 * k)), 2)
  d
}

cases <- list(
  balanced = latin_square(4),
  unbalanced = within(subset(latin_square(6), runif(144) > 0.25), rt_ms[c(3, 40, 77)] <- NA),
  tied = transform(latin_square(3), rt_ms = round(rt_ms, -3), dice = round(dice * 2) / 2),
  empty_cell = subset(latin_square(6), !(system %in% c("b", "e") & domain == "furniture") &
    runif(144) > 0.1),
  two_systems = latin_square(2)
)

two_way <- function(d) {
  if (all(table(d$system, d$domain) > 0)) {
    d$id <- seq_len(nrow(d))
    a <- suppressMessages(aov_ez("id", "rt_ms", d, between = c("system", "domain")))
    a <- anova(a, es = "pes")
    return(list(df1 = a$`num Df`, df2 = a$`den Df`, f = a$F, p = a$`Pr(>F)`, partial_eta2 = a$pes))
  }
  # afex refuses empty cells. lmerTest builds SAS's Type III hypotheses, and car tests them.
  mixed <- suppressMessages(lmerTest::lmer(rt_ms ~ system * domain + (1 | participant), d,
    contrasts = list(system = "contr.treatment", domain = "contr.treatment")))
  hypotheses <- suppressMessages(lmerTest::show_tests(anova(mixed, type = 3)))
  fixed <- lm(d$rt_ms ~ 0 + model.matrix(mixed))
  tests <- do.call(rbind, lapply(hypotheses, function(h) car::linearHypothesis(fixed, h)[2, ]))
  list(df1 = tests$Df, df2 = tests$Res.Df, f = tests$F, p = tests$`Pr(>F)`)
}

over <- function(d, unit) {
  d$unit <- d[[unit]]
  means <- aggregate(rt_ms ~ unit + system, d, mean)
  if (all(table(means$unit, means$system) > 0)) {
    fit <- suppressWarnings(aov_ez("unit", "rt_ms", means, within = "system"))
    a <- anova(fit, correction = "none", es = "pes")
    list(df1 = a$`num Df`, df2 = a$`den Df`, f = a$F, p = a$`Pr(>F)`, partial_eta2 = a$pes,
      p_corrected = anova(fit, correction = "GG")$`Pr(>F)`)
  } else {
    a <- anova(lm(rt_ms ~ unit + system, means))
    list(df1 = a$Df[2], df2 = a$Df[3], f = a$`F value`[2], p = a$`Pr(>F)`[2])
  }
}

ranks <- function(test) list(h = test$statistic, df = test$parameter, p = test$p.value)

analyse <- function(all) {
  for (name in c("participant", "item", "system", "domain")) all[[name]] <- factor(all[[name]])
  d <- subset(all, !is.na(rt_ms))
  fit <- aov(rt_ms ~ system, d)
  a <- anova(fit)
  hsd <- TukeyHSD(fit)$system
  pearson <- cor.test(d$dice, d$rt_ms)
  spearman <- cor.test(d$dice, d$rt_ms, method = "spearman", exact = FALSE)
  t_interval <- sapply(split(d$rt_ms, d$system), function(x) t.test(x)$conf.int)
  wilson <- sapply(split(all$correct, all$system), function(x)
    suppressWarnings(prop.test(sum(x), length(x), correct = FALSE))$conf.int)
  list(
    describe = list(mean = tapply(d$rt_ms, d$system, mean), sd = tapply(d$rt_ms, d$system, sd),
      median = tapply(d$rt_ms, d$system, median), low = t_interval[1, ], high = t_interval[2, ]),
    proportions = list(low = wilson[1, ], high = wilson[2, ]),
    anova = list(df1 = a$Df[1], df2 = a$Df[2], f = a$`F value`[1], p = a$`Pr(>F)`[1],
      partial_eta2 = summary.lm(fit)$r.squared),
    tukey = list(difference = hsd[, 1], low = hsd[, 2], high = hsd[, 3], p = hsd[, 4]),
    emmeans = list(p = summary(pairs(emmeans(fit, "system")))$p.value),
    letters = as.list(multcompLetters(setNames(hsd[, 4], rownames(hsd)))$Letters),
    kruskal_time = ranks(kruskal.test(rt_ms ~ system, d)),
    kruskal_accuracy = ranks(kruskal.test(correct ~ system, all)),
    two_way = two_way(d),
    by_participant = over(d, "participant"),
    by_item = over(d, "item"),
    correlation = list(r = pearson$estimate, p = pearson$p.value, low = pearson$conf.int[1],
      high = pearson$conf.int[2], rho = spearman$estimate, rho_p = spearman$p.value)
  )
}

for (name in names(cases)) {
  write.csv(cbind(cases[[name]], simulated = 1), paste0(name, ".csv"), row.names = FALSE,
    quote = FALSE)
}
writeLines(jsonlite::toJSON(lapply(cases, analyse), digits = NA, pretty = TRUE), "expected.json")
