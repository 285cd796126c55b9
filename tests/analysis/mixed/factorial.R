# Makes the simulated trials in factorial.csv, and what lmerTest and emmeans say of them and of
# df_persianE1 in factorial.json. Run it in this folder: Rscript factorial.R PATH/df_persianE1.csv
suppressMessages({library(lmerTest); library(emmeans); library(jsonlite)})
emm_options(lmer.df = "satterthwaite", lmerTest.limit = 1e6)
options(contrasts = c("contr.sum", "contr.poly"))
set.seed(13)

# Everyone sees every item. `turn` rotates over the lists, which get unequal numbers of people.
grid <- function(people, items, lists) {
  d <- expand.grid(item = 0:(items - 1), participant = 0:(people - 1))
  d$turn <- (d$item + c(0:(lists - 1), sample(lists, people - lists, TRUE))[d$participant + 1]) %% lists
  transform(d, scene = item, c = NA)[runif(nrow(d)) < .9, ]
}
level <- function(number) c("x", "Y", "z")[number + 1]
case <- function(d, factors, terms) {
  effect <- function(term, sd) {
    group <- interaction(d[strsplit(term, ":")[[1]]], drop = TRUE)
    rnorm(nlevels(group), sd = sd)[group]
  }
  shift <- rowSums(sapply(terms, effect, .12)) + effect(paste(factors, collapse = ":"), .08)
  d$rt_ms <- round(2800 * exp(shift + rnorm(nrow(d), sd = .3)))
  d$success <- rbinom(nrow(d), 1, plogis(1 + 3 * shift))
  list(trials = d[c("participant", "item", "scene", "a", "b", "c", "rt_ms", "success")],
       factors = factors, terms = terms)
}
by_unit <- function(unit, ...) c(unit, paste(unit, c(...), sep = ":"))
all_of <- function(unit) by_unit(unit, "a", "b", "a:b")

cases <- list(
  within = case(transform(grid(22, 24, 4), a = level(turn %% 2), b = level(turn %/% 2), scene = item %/% 4),
    c("a", "b"), c(all_of("participant"), all_of("item"), by_unit("scene", "a", "b", "a:b"))),
  three_levels = case(transform(grid(20, 24, 6), a = level(turn %% 3), b = level(turn %/% 3)),
    c("a", "b"), c(all_of("participant"), all_of("item"))),
  between_items = case(transform(grid(14, 27, 2), a = level(turn), b = level(item %% 3)),
    c("a", "b"), c(all_of("participant"), by_unit("item", "a"))),
  between_people = case(transform(grid(23, 18, 3), a = level(turn), b = level(participant < 9)),
    c("a", "b"), c(by_unit("participant", "a"), all_of("item"))),
  scene_by_cell = case(transform(grid(18, 20, 4), a = level(turn %% 2), b = level(turn %/% 2), scene = 2 * item + turn %% 2),
    c("a", "b"), c(all_of("participant"), all_of("item"))),
  each_kind = case(transform(grid(21, 24, 2), a = level(turn), b = level(item < 10), c = level(participant %% 3)),
    c("a", "b", "c"), c(all_of("participant"), by_unit("item", "a", "c", "a:c")))
)
write.csv(do.call(rbind, Map(function(name, one) cbind(case = name, one$trials), names(cases), cases)),
          "factorial.csv", row.names = FALSE, quote = FALSE, na = "")

persian <- setNames(read.csv(commandArgs(TRUE)), c("participant", "item", "rt_ms", "a", "b"))
cases$persian <- list(trials = persian, factors = c("a", "b"), terms = c(all_of("participant"), all_of("item")))

results <- function(one, response) {
  d <- one$trials
  for (name in c("participant", "item", one$factors, intersect("scene", one$terms))) d[[name]] <- factor(d[[name]])
  for (name in one$factors) d[[name]] <- factor(d[[name]], levels(d[[name]])[order(tolower(levels(d[[name]])))])
  d$y <- eval(parse(text = response), d)
  formula <- paste("y ~", paste(one$factors, collapse = " * "), paste0("+ (1 | ", one$terms, ")", collapse = " "))
  control <- lmerControl("bobyqa", optCtrl = list(rhoend = 1e-9, maxfun = 1e5))
  model <- suppressMessages(lmer(as.formula(formula), d, control = control))
  tests <- anova(model, type = 3)
  margin <- function(...) suppressMessages(emmeans(model, ...))
  simple <- rbind(pairs(margin("a", by = "b")), pairs(margin("b", by = "a")), adjust = "holm")
  list(terms = one$terms, factors = one$factors,
       tests = data.frame(term = rownames(tests), statistic = tests$`F value`, df1 = tests$NumDF, df2 = tests$DenDF, p = tests$`Pr(>F)`),
       means = as.data.frame(margin("a"))[c("emmean", "SE", "df")],
       contrasts = as.data.frame(pairs(margin("a")))[c("estimate", "SE", "df", "p.value")],
       simple = as.data.frame(summary(simple, infer = TRUE))[c("estimate", "SE", "df", "p.value", "lower.CL", "upper.CL")])
}
found <- lapply(cases, results, "log(rt_ms)")
found$`between_people success` <- results(cases$between_people, "success")
write_json(found, "factorial.json", digits = 8, dataframe = "columns")
