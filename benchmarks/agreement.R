# Rscript agreement.R trials.csv script.R
# Runs an analysis script, and prints as JSON one figure from each test that it made, so that
# benchmarks/report.py can check that both sides did the same work, whatever the script prints.
figures <- list()
watch <- function(name, original, figure) {
  assign(name, envir = globalenv(), function(...) {
    call <- match.call()
    call[[1]] <- original
    result <- eval(call, parent.frame())
    figures[[name]] <<- unname(figure(result))
    result
  })
}
watch("kruskal.test", quote(stats::kruskal.test), function(test) test$statistic)
watch("aov", quote(stats::aov), function(fit) anova(fit)$`F value`[1])
watch("lmer", quote(lmerTest::lmer), function(fit) anova(fit)$`F value`)
watch("glmer", quote(lme4::glmer), function(fit) diff(range(0, lme4::fixef(fit)[-1])))
source(commandArgs(trailingOnly = TRUE)[2])
cat("\n{", paste0('"', names(figures), '": ', figures, collapse = ", "), "}\n")
