# afex's mixed on a table and a formula. Prints its seconds, its REML criterion, and each term's F and
# df, as JSON. A third argument gives each random term's relative SD to start from, also as JSON.
suppressMessages({library(afex); library(jsonlite)})
arguments <- commandArgs(TRUE)
trials <- na.omit(read.csv(arguments[1]))
for (name in setdiff(names(trials), "rt_ms")) trials[[name]] <- factor(trials[[name]])
formula <- as.formula(arguments[2])
start <- if (length(arguments) > 2) {
  unname(unlist(fromJSON(arguments[3]))[names(lFormula(formula, trials)$reTrms$cnms)])
}
took <- system.time(model <- suppressMessages(
  mixed(formula, trials, method = "S", progress = FALSE, start = start)
))
tests <- model$anova_table
cat(toJSON(list(
  seconds = unbox(took[["elapsed"]]), criterion = unbox(REMLcrit(model$full_model)),
  f = tests$F, df = tests$`den Df`
), digits = 8))
