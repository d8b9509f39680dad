# Records the validity measures of semTools 0.5.6 for tests/sem/test_validity.py.
# Run in this folder: Rscript validity.R. Needs lavaan and semTools.
library(semTools)

bank <- readLines("bank.model")
bank_cov <- as.matrix(read.csv("lavaan/bank_cov.csv", row.names = 1))
reputation <- readLines("reputation.model")
rows <- read.csv("../../src/retailcausal/data/sets/reputation.csv.xz", na.strings = "-99")

record <- function(model, ...) {
  fit <- sem(model, ...)
  cov <- unclass(lavInspect(fit, "sampstat")$cov)
  pairs <- function(square) unclass(square)[lower.tri(square)]
  stack(list(composite_reliability = unclass(compRelSEM(fit)), ave = unclass(AVE(fit)),
             correlation = pairs(lavInspect(fit, "cor.lv")),
             htmt = pairs(htmt(model, sample.cov = cov2cor(cov), htmt2 = FALSE)),
             htmt2 = pairs(htmt(model, sample.cov = cov2cor(cov)))))
}
found <- rbind(cbind(case = "bank", record(bank, sample.cov = bank_cov, sample.nobs = 1707)),
               cbind(case = "listwise", record(reputation, data = rows)),
               cbind(case = "fiml", record(reputation, data = rows, missing = "fiml")))
write.csv(found, "validity.csv", row.names = FALSE)
