# R's side of benchmarks/report.py: Rscript report.R trials.csv
# Needs lmerTest, emmeans and multcompView.
suppressMessages({library(lmerTest); library(emmeans); library(multcompView)})
emm_options(lmer.df = "satterthwaite", lmerTest.limit = Inf)
d <- read.csv(commandArgs(trailingOnly = TRUE)[1], stringsAsFactors = TRUE)

ranks <- kruskal.test(d$correct, d$system)
one_way <- aov(rt_ms ~ system, data = d)
subsets <- multcompLetters4(one_way, TukeyHSD(one_way))

time_fit <- lmer(log(rt_ms) ~ system + (1 | participant) + (1 | item), data = d)
overall <- anova(time_fit)
contrasts <- as.data.frame(emmeans(time_fit, pairwise ~ system)$contrasts)

# On the large table this one fit would take most of R's time, so both sides leave it out there.
if (nrow(d) <= 10000) {
  accuracy_fit <- glmer(correct ~ system + (1 | participant) + (1 | item), d, family = binomial)
}
