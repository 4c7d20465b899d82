# Fits with the CmdStan in $CMDSTAN. Prints the wall's seconds from brm() to a summary, those of the chains alone, the
# processors' seconds, and the least effective sample size in the summary.
suppressMessages(library(brms))
seconds <- summary(system.time(capture.output(suppressMessages({
  fit <- brm(count ~ zAge + Trt + (1 | patient), epilepsy, poisson(), backend = "cmdstanr", seed = 1)
  table <- summary(fit)
}))))
cat(
  seconds[["elapsed"]], sum(rstan::get_elapsed_time(fit$fit)), seconds[["user"]] + seconds[["system"]],
  min(table$fixed$Bulk_ESS, table$random$patient$Bulk_ESS), "\n"
)
