# Writes small_designs.csv: what lmerTest says of each design of tests/support/small_designs.py,
# at the best optimum that three optimisers find. Run it in this folder, with refexp's Python.
suppressMessages(library(lmerTest))
file <- tempfile()
system2("python", c("../../support/small_designs.py", file))
designs <- read.csv(file)
controls <- list(
  lmerControl("nloptwrap"), lmerControl("Nelder_Mead"),
  lmerControl("bobyqa", optCtrl = list(rhoend = 1e-10, maxfun = 1e5))
)
results <- lapply(split(designs, designs$seed), function(d) {
  d[1:3] <- lapply(d[1:3], factor)
  fits <- lapply(controls, function(control) suppressMessages(suppressWarnings(
    lmer(log(rt_ms) ~ system + (system | participant) + (system | item), d, control = control))))
  best <- fits[[which.min(sapply(fits, REMLcrit))]]
  with(anova(best), data.frame(seed = d$seed[1], reml = round(REMLcrit(best), 6),
                               f = signif(`F value`, 6), df = signif(DenDF, 6)))
})
write.csv(do.call(rbind, results), "small_designs.csv", row.names = FALSE, quote = FALSE)
