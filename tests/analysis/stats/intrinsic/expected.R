# Makes the simulated learning curves in curves.csv, and what afex and t.test say of them in
# expected.json. Run it in this folder: Rscript expected.R
suppressMessages({library(afex); library(jsonlite)})
set.seed(2012)

sizes <- c("1", "5", "10", "all")
d <- expand.grid(
  sample = 1:2, size = sizes, system = c("ia", "graph"), subject = 1:12,
  domain = c("furniture", "people"), corpus = c("en", "nl"), stringsAsFactors = FALSE
)
d <- d[!(d$size == "all" & d$sample == 2) & !(d$corpus == "nl" & d$subject > 7), ]
d$item <- paste0(d$domain, d$subject)
effect <- function(sd, ...) {
  level <- interaction(..., drop = TRUE)
  rnorm(nlevels(level), sd = sd)[level]
}
step <- match(d$size, sizes)
# Small sizes are noisier, which breaks sphericity.
d$dice <- round(with(d,
  .7 - c(.12, .03, .012, 0)[step] + effect(.03, corpus, domain, system) +
  effect(.08, corpus, item) + rnorm(nrow(d), sd = c(.12, .05, .03, .02)[step])), 3)
d$exact <- as.numeric(d$dice > .7)
write.csv(d[names(d) != "subject"], "curves.csv", row.names = FALSE, quote = FALSE)

names(d)[match(c("system", "corpus"), names(d))] <- c("algorithm", "language")
d$id <- with(d, paste(algorithm, language, subject))

mixed <- function(rows, within, between = NULL, measure = "dice") {
  fit <- suppressMessages(aov_ez("id", measure, rows, between, within, fun_aggregate = mean))
  table <- function(correction) suppressWarnings(anova(fit, correction = correction, es = "pes"))
  plain <- table("none")
  data.frame(
    term = rownames(plain), df1 = plain$`num Df`, df2 = plain$`den Df`, f = plain$F,
    p = plain$`Pr(>F)`, partial_eta2 = plain$pes,
    gg_epsilon = table("GG")$`num Df` / plain$`num Df`, gg_p = table("GG")$`Pr(>F)`,
    hf_epsilon = table("HF")$`num Df` / plain$`num Df`, hf_p = table("HF")$`Pr(>F)`
  )
}
panel <- subset(d, language == "en" & domain == "people")

means <- aggregate(dice ~ subject + size + algorithm + domain + language, d, mean)
paired <- do.call(rbind, by(means, means[c("algorithm", "domain", "language")], function(rows) {
  tests <- lapply(sizes[1:3], function(size)
    t.test(rows$dice[rows$size == size], rows$dice[rows$size == "all"], paired = TRUE))
  p <- sapply(tests, `[[`, "p.value")
  data.frame(
    corpus = rows$language[1], domain = rows$domain[1], system = rows$algorithm[1],
    size = sizes[1:3], t = sapply(tests, `[[`, "statistic"), p = p,
    bonferroni_p = p.adjust(p, "bonferroni"), row.names = NULL
  )
}))

write_json(list(
  overall = mixed(d, c("size", "domain"), c("algorithm", "language")),
  accuracy = mixed(d, c("size", "domain"), c("algorithm", "language"), "exact"),
  panel = mixed(panel, "size", "algorithm"),
  alone = mixed(subset(panel, algorithm == "ia"), "size"),
  paired = paired
), "expected.json", digits = 12, dataframe = "columns")
