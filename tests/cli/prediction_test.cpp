// Prediction from saved results must give each level the code that it had in the fit.
#include <doctest/doctest.h>

#include <cmath>

#include "ppc/encoding.h"
#include "ppc/methods.h"
#include "tests/support/workspace.h"

namespace ppc::test {
namespace {

using Integers = std::vector<long>;

/// A workspace with a model whose group means are 10, 20 and 30, and which predicts each row's group mean.
class Prediction : public Workspace {
 protected:
  Prediction() {
    write("groups.stan", R"(
      data { int N; int<lower=2> J; vector[N] y; array[N] int<lower=1, upper=J> g; }
      parameters { vector[J] mu; }
      model { y ~ normal(mu[g], 0.01); }
      generated quantities { vector[N] predicted = mu[g]; vector[J] nu = mu; })");
    write_predictor("int J; array[N] int<lower=1, upper=J> g;", "mu[g]");
    write("train.csv", "g,y\noak,30\nash,10\nelm,20\n");
  }

  void write_predictor(const std::string& declarations, const std::string& prediction) {
    write("predict.stan", fmt::format("data {{ int N; {} }} parameters {{ vector[3] mu; }} "
                                      "generated quantities {{ vector[N] predicted = {}; }}",
                                      declarations, prediction));
  }

  void fit(const std::string& arguments, const std::string& method = "run --chains 1") {
    REQUIRE_MESSAGE(shell(fmt::format("rm -rf fit; ppc {} groups.stan {} --draws 20 --seed 1 -o fit", method,
                                      arguments)) == 0,
                    err);
  }

  /// Returns the rounded first draw of `predicted` for `table`, or nothing if the command fails.
  Integers predict(const std::string& table, const std::string& arguments = "",
                   const std::string& source = "fit") {
    write("new.csv", table);
    if (shell(fmt::format("rm -rf new; ppc generate predict.stan new.csv {} --from {} -o new", arguments,
                          source)) != 0)
      return {};
    const Fit generated = read_fit(std::vector{scratch_directory / "new"}, {.variables = {"predicted"}});
    Integers predictions;
    for (std::size_t i = 0; i < generated.names.size(); ++i)
      predictions.push_back(std::lround(generated.draws.column(i).front()));
    return predictions;
  }
};

TEST_CASE_FIXTURE(Prediction, "new data reuse the levels that every method stores") {
  for (const std::string method : {"run --chains 2", "laplace", "pathfinder"}) {
    CAPTURE(method);
    fit("train.csv --codes g", method);
    CHECK(predict("g\noak\n", "--codes g") == Integers{30});
    CHECK(predict("g\noak\nelm\noak\n") == Integers{30, 20, 30});
  }
}

TEST_CASE_FIXTURE(Prediction, "an unseen level and a conflicting list of levels are errors") {
  fit("train.csv --codes g");
  CHECK(predict("g\noak\nyew\nash\n", "--codes g").empty());
  check_contains(err, R"(new.csv:3: error: g[2] is "yew", which is not among the levels of the fit)");
  for (const std::string levels : {"oak,elm,ash", "oak", "ash,elm,oak,yew"}) {
    CHECK(predict("g\noak\n", "--codes g=" + levels).empty());
    check_contains(err, R"(those of the fit are "ash", "elm", "oak")");
  }
  CHECK(predict("g\nelm\n", "--codes g=ash,elm") == Integers{20});
}

TEST_CASE_FIXTURE(Prediction, "stored levels keep a listed order, and any characters") {
  write("train.csv", "g,y\n\"z, \"\"big\"\" = #1 (Default)\",10\nÅlesund 北,20\n\"a\nb\",30\n");
  fit(R"x(train.csv --codes 'g="z, \"big\" = #1 (Default)",Ålesund 北,a)x"
      "\nb'");
  CHECK(
      predict(
          "\xEF\xBB\xBFid;G\r\n1;\"a\r\nb\"\r\n2; Ålesund 北 \r\n3;\"z, \"\"big\"\" = #1 (Default)\"\r\n") ==
      Integers{30, 20, 10});
}

TEST_CASE_FIXTURE(Prediction, "a stored level may be spelled like a missing value") {
  write("train.csv", "g,y\nNA,10\nEU,20\nAS,30\n");
  fit("train.csv --codes g=NA,EU,AS");
  CHECK(predict("g\nAS\nNA\n") == Integers{30, 10});
}

TEST_CASE_FIXTURE(Prediction, "numeric levels are matched by value, and are not taken for codes") {
  write("train.csv", "g,y\n2,10\n3,20\n10,30\n");
  fit("train.csv --codes g");
  CHECK(predict("g\n3\n2\n") == Integers{20, 10});
  CHECK(predict("g\n10.0\n03\n", "--codes g") == Integers{30, 20});
  CHECK(predict("g\n1\n2\n").empty());
  check_contains(err, R"(g[1] is "1")");
  CHECK(predict("g\n2\n2.0\n").empty());
  CHECK(predict("N\n2\n", "--set 'g=[1,3]'") == Integers{10, 30});
  CHECK(predict("N\n2\n", "--set 'g=[10,2]'") == Integers{30, 10});
  CHECK(predict("N\n2\n", "--set 'g=[2,3]'").empty());
  check_contains(err, "could hold codes or the fit's levels");
}

TEST_CASE_FIXTURE(Prediction, "integers are codes if the stored levels are text") {
  fit("train.csv --codes g");
  CHECK(predict("g\n3\n2\n") == Integers{30, 20});
  CHECK(predict("g\n3\n2\n", "--codes g").empty());
}

TEST_CASE_FIXTURE(Prediction, "new variables find the stored levels by column name or by upper bound") {
  fit("train.csv --codes g");
  write_predictor("array[N] int<upper=3> g_new;", "mu[g_new]");
  CHECK(predict("g\noak\nelm\n", "--column g_new=g --codes g_new") == Integers{30, 20});
  CHECK(predict("g_new\noak\nelm\n", "--codes g_new").empty());
  check_contains(err, "stores no levels");

  write_predictor("int J; array[N] int<upper=J> home; array[N] int<upper=J> away;", "mu[home] - mu[away]");
  CHECK(predict("home,away\noak,ash\nelm,oak\n", "--codes home --codes away") == Integers{20, -10});
  CHECK(predict("home,away\noak,ash\nelm,oak\n") == Integers{20, -10});

  write_predictor("int J; array[N, 2] int<upper=J> pair;", "mu[pair[, 1]] - mu[pair[, 2]]");
  CHECK(predict("a,b\noak,elm\nelm,oak\n", "--matrix pair=a,b --codes pair") == Integers{10, -10});

  write_predictor("int J; array[N] int<upper=J + 1> g;", "append_row(mu, J)[g]");
  CHECK(predict("g\nyew\noak\n", "--codes g=ash,elm,oak,yew") == Integers{3, 30});
}

TEST_CASE_FIXTURE(Prediction, "a run without stored levels needs listed levels") {
  fit("train.csv --codes g");
  REQUIRE(shell("sed -i /data_encoding/d fit/chain_1.csv") == 0);
  CHECK(predict("g\noak\nelm\n", "--codes g").empty());
  check_contains(err, {"stores no levels", "--codes g=A,B,C"});
  CHECK(predict("g\noak\nelm\n", "--codes g=ash,elm,oak") == Integers{30, 20});
}

TEST_CASE_FIXTURE(Prediction, "levels survive resuming, and resuming with other labels is an error") {
  fit("train.csv --codes g");
  write("renamed.csv", "g,y\nc,30\na,10\nb,20\n");
  CHECK(shell("ppc run groups.stan renamed.csv --codes g -o fit --resume --draws 30") == 1);
  check_contains(err, "the levels of g");
  REQUIRE(shell("ppc run groups.stan train.csv --codes g -o fit --resume --draws 30") == 0);
  CHECK(predict("g\noak\n") == Integers{30});
}

TEST_CASE_FIXTURE(Prediction, "a generated run passes the levels on") {
  fit("train.csv --codes g");
  write("copy.stan",
        "data { int J; } parameters { vector[J] mu; } generated quantities { vector[J] nu = mu; }");
  REQUIRE_MESSAGE(shell("ppc generate copy.stan --from fit -o copy && sed -i s/mu/nu/g predict.stan") == 0,
                  err);
  CHECK(predict("g\noak\nelm\n", "--codes g", "copy") == Integers{30, 20});
}

TEST_CASE_FIXTURE(Prediction, "a saved mode stores the levels, and is still valid as initial values") {
  write("new.csv", "g\noak\n");
  REQUIRE(shell("ppc optimize groups.stan train.csv --codes g --seed 1 > mode.json") == 0);
  REQUIRE_MESSAGE(shell("ppc generate predict.stan new.csv --codes g --at mode.json") == 0, err);
  CHECK(parse_json_data(out, "out").at("predicted").reals.at(0) == doctest::Approx(30));
  REQUIRE(shell("ppc optimize groups.stan train.csv --codes g --init mode.json") == 0);
  CHECK(!contains_text(err, "warning"));
}

TEST_CASE_FIXTURE(Prediction, "generate recodes a model that was bound without the fit's levels") {
  const Program program = Program::from_file(scratch_directory / "groups.stan");
  const auto read = [&](const std::string& file) {
    return program.read_data({.files = {scratch_directory / file}, .codings = {{"g"}}});
  };
  const Model model(program, read("train.csv"));
  const Posterior posterior = laplace(model, std::vector<double>{10, 20, 30}, 10, {});
  write("new.csv", "g,y\noak,0\nelm,0\n");
  const Model subset = model.with_data(read("new.csv"), 0);
  REQUIRE(subset.dimension() == 2);

  const Posterior generated = generate(subset, posterior.fit(), {});
  CHECK(std::lround(generated.values[0]) == 30);
  CHECK(std::lround(generated.values[1]) == 20);
  CHECK(get_encoding(generated.fit()).sizes.at("J") == 3);
  check_contains(catch_error_message([&] { (void)unconstrain_draws(subset, posterior.fit()); }),
                 "not coded with the levels");
  check_contains(catch_error_message([] { (void)parse_encoding(R"({"variables": {"g": 1}})"); }), "corrupt");
}

}  // namespace
}  // namespace ppc::test
