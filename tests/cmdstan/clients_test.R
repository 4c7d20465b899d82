# cmdstanr, brms and rstan on the stand-in in $CMDSTAN. scripts/test-r runs this.
library(cmdstanr)

example <- function(name, file) normalizePath(file.path("../../examples", name, file))
compile <- function(file, ...) cmdstan_model(file, dir = withr::local_tempdir(.local_envir = parent.frame()), ...)
quietly <- function(call) {
  capture.output(result <- suppressMessages(call))
  result
}

# A real CmdStan is installed beside cmdstanr, so every fit must show that ppc made it.
expect_by_ppc <- function(files) {
  expect_gt(length(files), 0)
  for (file in files) expect_true("# stanc_version = ppc" %in% readLines(file, 100))
}

# `expected` has a mean and a standard deviation for each variable.
expect_posterior <- function(draws, expected, tolerance = 0.15) {
  for (name in names(expected)) {
    x <- as.vector(posterior::extract_variable(draws, name))
    expect_lt(abs(mean(x) - expected[[name]][1]) / expected[[name]][2], tolerance, label = name)
    expect_lt(abs(sd(x) / expected[[name]][2] - 1), tolerance, label = name)
  }
}

heart_rate <- list(effect = c(1.79, 0.36), drift = c(-0.89, 0.16), noise = c(0.71, 0.11))
known <- compile("known.stan")
known_data <- list(N = 18, wait = rep(0.5, 18))
known_answer <- list(`b[1]` = c(1, 1), `b[2]` = c(-2, 2), rate = c(2, sqrt(0.2)))

test_that("cmdstanr gives the published results of both examples", {
  published <- list(
    heart_rate = heart_rate,
    distance_sampling = list(sigma = c(28.79, 2.35), omega = c(0.78, 0.09), N = c(218.5, 24.4))
  )
  for (name in names(published)) {
    model <- compile(example(name, "model.stan"))
    data <- jsonlite::fromJSON(example(name, "data.json"))
    expect_no_warning(fit <- quietly(model$sample(data, seed = 1, parallel_chains = 2)))
    expect_by_ppc(fit$output_files())
    expect_posterior(fit$draws(), published[[name]])
    expect_lt(max(fit$summary(names(published[[name]]))$rhat), 1.02)
    expect_equal(fit$metadata()$id, 1:4)
    expect_true(all(fit$time()$chains$total > 0))
  }
})

test_that("cmdstanr's sampling options are honoured", {
  fit <- quietly(known$sample(
    known_data, seed = 1, chains = 2, iter_warmup = 500, iter_sampling = 3000, thin = 2, save_warmup = TRUE,
    metric = "dense_e", adapt_delta = 0.9, save_metric = TRUE, save_cmdstan_config = TRUE, refresh = 0,
    init = function() list(rate = 1), save_latent_dynamics = TRUE
  ))
  expect_posterior(fit$draws(), known_answer)
  expect_equal(dim(fit$draws(inc_warmup = TRUE))[1:2], c(1750, 2))
  expect_equal(fit$inv_metric()[[1]], jsonlite::fromJSON(fit$metric_files()[1])$inv_metric, ignore_attr = TRUE)
  expect_equal(cov2cor(fit$inv_metric()[[1]])[1, 2], 0.9, tolerance = 0.1)
  expect_equal(jsonlite::fromJSON(fit$config_files()[2])$method$sample$adapt$delta, 0.9)
  expect_by_ppc(fit$latent_dynamics_files())
  expect_output(fit$cmdstan_summary(), "ESS_bulk")
  expect_output(fit$cmdstan_diagnose(), "no problems detected")

  again <- quietly(known$generate_quantities(fit$draws(), known_data, seed = 1))
  expect_equal(as.vector(again$draws("twice")), 2 * as.vector(fit$draws("rate")))
})

test_that("cmdstanr's other methods work", {
  mode <- quietly(known$optimize(known_data, seed = 1))
  expect_equal(unname(mode$mle(c("b", "rate"))), c(1, -2, 1.9), tolerance = 1e-6)
  lognormal <- modifyList(known_answer, list(rate = c(2.051, 0.464)))
  expect_posterior(quietly(known$laplace(known_data, seed = 1, draws = 2000))$draws(), lognormal)
  paths <- quietly(known$pathfinder(known_data, seed = 1, draws = 2000))
  expect_posterior(paths$draws(), known_answer)
  expect_posterior(quietly(known$sample(known_data, seed = 1, init = paths))$draws(), known_answer)
  gradients <- quietly(known$diagnose(known_data, init = list(list(b = c(1, -2), rate = 3))))$gradients()
  expect_equal(gradients$finite_diff, c(0, 0, -10), tolerance = 1e-6)
  still <- quietly(known$sample(known_data, chains = 1, fixed_param = TRUE, init = 0))
  expect_equal(unique(as.vector(still$draws("rate"))), 1)
  simulation <- compile(write_stan_file("generated quantities { real y = normal_rng(3, 2); }"))
  expect_posterior(quietly(simulation$sample(seed = 1, diagnostics = NULL))$draws(), list(y = c(3, 2)))
})

test_that("unsupported features give an error message", {
  said <- capture_messages(capture.output(expect_warning(fit <- known$variational(known_data), "unexpectedly")))
  expect_match(said, "use Pathfinder", all = FALSE)
  wrong <- write_stan_file("model { nowhere ~ std_normal(); }")
  expect_match(capture_messages(try(compile(wrong), silent = TRUE)), "nowhere", all = FALSE)
  expect_message(known$check_syntax(), "syntactically correct")
  expect_error(quietly(known$format()))
})

fit_epilepsy <- function(...) {
  folder <- withr::local_tempdir()
  fit <- quietly(brms::brm(
    count ~ zAge + Trt + (1 | patient), brms::epilepsy, poisson(), backend = "cmdstanr", seed = 1,
    output_dir = folder, ...
  ))
  expect_by_ppc(list.files(folder, "csv$", full.names = TRUE))
  fit
}
# From CmdStan 2.39, with 40,000 draws.
epilepsy <- list(
  b_Intercept = c(1.770, 0.191), b_zAge = c(-0.070, 0.135), b_Trt1 = c(-0.298, 0.266),
  sd_patient__Intercept = c(0.987, 0.104)
)

test_that("brms fits, summarises and cross-validates", {
  fit <- fit_epilepsy()
  expect_posterior(posterior::as_draws(fit), epilepsy, tolerance = 0.2)
  expect_no_warning(table <- summary(fit)$fixed)
  expect_equal(rownames(table), c("Intercept", "zAge", "Trt1"))
  expect_lt(max(table$Rhat), 1.02)
  expect_equal(suppressWarnings(brms::loo(fit))$estimates["elpd_loo", "Estimate"], -674.7, tolerance = 0.01)
})

test_that("brms fits with threads", {
  fit <- fit_epilepsy(threads = brms::threading(2))
  expect_match(brms::stancode(fit), "reduce_sum")
  expect_posterior(posterior::as_draws(fit), epilepsy, tolerance = 0.2)
})

test_that("rstan reads the files of the stand-in and of `ppc run`", {
  model <- example("heart_rate", "model.stan")
  data <- example("heart_rate", "data.json")
  run <- function(...) {
    folder <- tempfile()
    words <- c("run", shQuote(c(model, data)), "--seed 1 -o", folder, ...)
    expect_equal(system2(Sys.getenv("PPC"), words, stdout = FALSE, stderr = FALSE), 0)
    list.files(folder, "csv$", full.names = TRUE)
  }
  fit <- quietly(compile(model)$sample(data, seed = 1))
  for (files in list(fit$output_files(), run(), run("--save-warmup --warmup 150 --thin 2 --draws 2000"))) {
    expect_by_ppc(files)
    expect_no_warning(read <- rstan::read_stan_csv(files))
    expect_equal(dim(read)[1:2], c(1000, 4))
    expect_posterior(posterior::as_draws_array(as.array(read)), heart_rate)
    expect_equal(rstan::get_num_divergent(read), 0)
    expect_true(all(rstan::get_elapsed_time(read) > 0))
  }
})
