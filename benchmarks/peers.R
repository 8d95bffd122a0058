# Times one job in an R package: Rscript peers.R JOB FOLDER CORES. Prints the seconds, leaving out
# start-up and reading, and saves the answer so that it can be compared with ours.
arguments <- commandArgs(trailingOnly = TRUE)
job <- arguments[1]
cores <- as.integer(arguments[3])
setwd(arguments[2])
package <- c(pls = "pls", mbl = "resemble", lasso = "monomvn", hull = "prospectr", chain = "prospectr",
  kennard = "prospectr")
package <- package[[sub("_.*", "", job)]]
if (!suppressMessages(require(package, character.only = TRUE))) quit(status = 3)

load_matrix <- function(name) {
  file <- file(paste0(name, ".bin"), "rb")
  on.exit(close(file))
  shape <- readBin(file, "double", 2)
  matrix(readBin(file, "double", prod(shape)), shape[1], byrow = TRUE)
}
X <- load_matrix("X")
colnames(X) <- 349 + seq_len(ncol(X))
if (file.exists("y.bin")) y <- load_matrix("y")[, 1]
# Forked workers with one BLAS thread each are the fastest way for these packages to use the cores.
one_thread <- function() {
  if (requireNamespace("RhpcBLASctl", quietly = TRUE)) RhpcBLASctl::blas_set_num_threads(1)
}

work <- switch(sub("_.*", "", job),
  pls = function() {
    one_thread()
    pls.options(parallel = cores)
    sqrt(plsr(y ~ X, ncomp = 40, validation = "LOO")$validation$PRESS[1, ] / length(y))
  },
  mbl = function() {
    new <- load_matrix("new")
    colnames(new) <- colnames(X)
    forked <- requireNamespace("doParallel", quietly = TRUE)
    if (forked) doParallel::registerDoParallel(cores = cores)
    fitted <- mbl(X, y, new,
      neighbors = neighbors_k(seq(120, 810, 30)),
      diss_method = diss_pca(ncomp = ncomp_by_opc(50), scale = TRUE),
      diss_usage = sub(".*_", "", job), fit_method = fit_gpr(), verbose = FALSE,
      control = mbl_control(validation_type = "NNv", blas_threads = if (forked) 1L else cores)
    )
    as.matrix(get_predictions(fitted))[, 24]
  },
  lasso = function() {
    chains <- expand.grid(count = 2:50, problem = 0:9)
    mapply(function(count, problem) {
      mean(blasso(X[, 50 * problem + seq_len(count)], y,
        T = 1600, thin = 1, RJ = FALSE, rd = c(0.1, 0.1), rao.s2 = FALSE, normalize = FALSE, verb = 0
      )$s2[-(1:100)])
    }, chains$count, chains$problem)
  },
  kennard = function() kenStone(X, 200, metric = "euclid")$model,
  hull = function() continuumRemoval(X, as.numeric(colnames(X)))[1, ],
  chain = function() {
    smooth <- savitzkyGolay(X, m = 0, p = 2, w = 11)
    kept <- smooth[, as.character(400:2400)]
    resample(kept, 400:2400, seq(400, 2400, 10), interpol = "linear")[1, ]
  }
)
seconds <- system.time(answer <- work())[["elapsed"]]
writeBin(as.double(answer), "answer.bin")
cat("\n", seconds, packageDescription(package)$Version, "\n")
