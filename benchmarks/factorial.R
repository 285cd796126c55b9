# afex's mixed on a table and a formula. Prints its seconds, and each term's F and df, as JSON.
suppressMessages({library(afex); library(jsonlite)})
arguments <- commandArgs(TRUE)
trials <- na.omit(read.csv(arguments[1]))
for (name in setdiff(names(trials), "rt_ms")) trials[[name]] <- factor(trials[[name]])
took <- system.time(model <- suppressWarnings(suppressMessages(
  mixed(as.formula(arguments[2]), trials, method = "S", progress = FALSE)
)))
tests <- model$anova_table
cat(toJSON(list(seconds = unbox(took[["elapsed"]]), f = tests$F, df = tests$`den Df`), digits = 8))
