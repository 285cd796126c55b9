# Makes the simulated trials in cases.csv, and what lmerTest and emmeans say of them in expected.json.
# Run it in this folder: Rscript expected.R
suppressMessages({library(lmerTest); library(emmeans); library(jsonlite)})
emm_options(lmer.df = "satterthwaite", lmerTest.limit = 1e6)
set.seed(2007)

latin <- function(systems, items, trials, repeats, scenes = items) {
  lists <- systems * items / trials
  d <- expand.grid(place = 0:(trials - 1), participant = 0:(lists * repeats - 1))
  d$item <- d$place + trials * (d$participant %% lists %/% systems)
  d$system <- LETTERS[1 + (d$place + d$participant) %% systems]
  d$scene <- sample(items)[d$item + 1] %% scenes
  d[c("participant", "item", "scene", "system")]
}

respond <- function(d, log_odds = 1.8) {
  effect <- function(sd, ...) {
    level <- interaction(..., drop = TRUE)
    rnorm(nlevels(level), sd = sd)[level]
  }
  random <- function() with(d,
    effect(.2, participant) + effect(.15, item) + effect(.15, scene) + effect(.06, system) +
    effect(.12, participant, system) + effect(.12, item, system) + effect(.12, scene, system))
  d$rt_ms <- round(2800 * exp(random() + rnorm(nrow(d), sd = .3)))
  d$correct <- rbinom(nrow(d), 1, plogis(log_odds + 3 * random()))
  d
}
some <- function(d, share) d[runif(nrow(d)) < share, ]

cases <- list(
  paper = respond(latin(15, 150, 75, 1, 13)),
  balanced = respond(latin(4, 24, 24, 4, 6)),
  unbalanced = respond(subset(some(latin(4, 32, 32, 5, 7), .75), participant < 17 | item < 4)),
  tied = transform(respond(latin(3, 30, 30, 4)), rt_ms = 1000 * ceiling(rt_ms / 1000)),
  empty_cell = respond(subset(latin(4, 32, 32, 4, 8), system != "B" | scene < 4)),
  two_systems = respond(some(latin(2, 24, 24, 10, 8), .9)),
  no_lists = respond(transform(latin(4, 60, 30, 2), system = sample(system))),
  between = respond(transform(latin(3, 24, 24, 5), system = LETTERS[1 + participant %% 3])),
  no_errors = transform(respond(latin(4, 24, 24, 4)), correct = pmax(correct, system == "C")),
  # A few phrases are ambiguous, and the rest are nearly always understood.
  rare_errors = transform(respond(latin(3, 30, 30, 4), log_odds = 5), correct = correct *
    (runif(360) < .4 | !paste(item, system) %in% sample(unique(paste(item, system)), 9)))
)

items <- "(1 | participant) + (1 | item)"
slopes <- paste(items, "+ (1 | participant:system) + (1 | item:system)")
scenes <- paste(items, "+ (1 | scene) + (1 | participant:system)")
all_terms <- paste(scenes, "+ (1 | item:system) + (1 | scene:system)")
random <- list(
  paper = paste(scenes, "+ (1 | scene:system)"), balanced = all_terms, unbalanced = all_terms,
  tied = slopes, empty_cell = all_terms, two_systems = all_terms, no_lists = slopes,
  between = paste(items, "+ (1 | item:system)"), no_errors = slopes, rare_errors = slopes
)
correlated <- "(system | participant) + (system | item) + (system | scene)"

table_of <- function(summary, columns) setNames(as.data.frame(summary)[-1], columns)
describe <- function(model, formula, test, ...) {
  means <- emmeans(model, "system", ...)
  parts <- subset(as.data.frame(VarCorr(model)), is.na(var2))
  list(
    formula = formula, test = test, singular = isSingular(model, 1e-3),
    sd = if (!anyDuplicated(parts$grp)) as.list(setNames(parts$sdcor, tolower(parts$grp))),
    means = table_of(confint(means), c("estimate", "se", "df", "low", "high")),
    contrasts = table_of(summary(pairs(means), infer = TRUE),
                         c("estimate", "se", "df", "low", "high", "statistic", "p"))
  )
}

linear_model <- function(d, response, random) {
  formula <- paste(response, "~ system +", random)
  model <- lmer(as.formula(formula), d, control = lmerControl("bobyqa", optCtrl = list(rhoend = 1e-9)))
  describe(model, formula, with(anova(model), c(`F value`, NumDF, DenDF, `Pr(>F)`)))
}

accuracy_model <- function(d, random, nAGQ) {
  control <- glmerControl("bobyqa", tolPwrss = 1e-12, optCtrl = list(maxfun = 1e5))
  formula <- paste("correct ~ system +", random)
  model <- glmer(as.formula(formula), d, binomial, control, nAGQ = nAGQ)
  null <- glmer(as.formula(paste("correct ~", random)), d, binomial, control, nAGQ = nAGQ)
  test <- with(anova(null, model)[2, ], c(Chisq, Df, Inf, `Pr(>Chisq)`))
  covariance <- suppressWarnings(vcov(model, use.hessian = FALSE))
  describe(model, formula, test, vcov. = covariance)
}

expected <- Map(function(d, name) {
  d[1:4] <- lapply(d[1:4], factor)
  terms <- if (name == "two_systems") correlated else random[[name]]
  list(
    time = linear_model(d, "log(rt_ms)", terms),
    intercepts = linear_model(d, "log(rt_ms)", items),
    success = linear_model(d, "correct", terms),
    accuracy = accuracy_model(d, random[[name]], nAGQ = if (name == "rare_errors") 0 else 1)
  )
}, cases, names(cases))

rows <- do.call(rbind, Map(cbind, case = names(cases), cases))
write.csv(rows, "cases.csv", row.names = FALSE, quote = FALSE)
write_json(expected, "expected.json", dataframe = "columns", auto_unbox = TRUE, digits = I(7),
           null = "null", pretty = TRUE)
