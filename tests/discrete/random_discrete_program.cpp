#include "tests/discrete/random_discrete_program.h"

#include <fmt/format.h>

#include <boost/random/uniform_int_distribution.hpp>
#include <span>

#include "ppc/random.h"

namespace ppc::test {
namespace {

constexpr std::string_view kPreamble = R"(
functions {
  int decode(real u) {
    int n = 0;
    while (n < u - 0.5) n += 1;
    return n;
  }
  real markov_lpmf(array[] int x, real stay) {
    real total = 0;
    for (t in 2:size(x)) total += x[t] == x[t - 1] ? log(stay) : log1m(stay);
    return total;
  }
  real halve(real x, int count) {
    real result = abs(x) + count;
    while (result > 0.7) result /= 2;
    if (count == 2 && result > 0.6) reject("result is ", result);
    return result;
  }
  real recurse(real x, int depth) { return depth <= 0 ? x : sin(x) + 0.5 * recurse(x, depth - 1); }
  int find_first(array[] int x) {
    for (t in 1:size(x)) if (x[t]) return t;
    return 0;
  }
}
data {
  vector[4] y;
  array[4] int g;
  array[4] int low;
  array[4] int high;
}
parameters {
  vector[3] a;
  real<lower=0> s;
  real<lower=0, upper=1> p;
  simplex[3] w;
)";

// In a pattern, each of these capitals stands for a random choice: R a real, I an int from 0 to 7, B a 0 or
// 1, K an index from 1 to 3, N an index from 1 to 4, C a condition, P a probability, and S a statement. `#`
// is a suffix that makes a name unique, and `@` marks the statement for which the loop variable `i#` is an
// index.
using Patterns = std::span<const std::string_view>;

constexpr std::string_view kRealLeaves[] = {"a[K]", "a[K]", "s",     "p",        "y[N]",
                                            "w[K]", "0.5",  "-1.25", "(1.0 * I)"};
constexpr std::string_view kReals[] = {"(R + R)",
                                       "(R - R)",
                                       "(R * R)",
                                       "(B * R)",
                                       "(C ? R : R)",
                                       "sin(R)",
                                       "log1p_exp(R)",
                                       "square(R)",
                                       "(R / s)",
                                       "tanh(R)",
                                       "fmax(R, R)",
                                       "sum(a[1:K])",
                                       "mean(head(y, N) * R)",
                                       "dot_product(to_vector(z), y)",
                                       "halve(R, I)",
                                       "recurse(R, K)",
                                       "log_sum_exp(a * R)",
                                       "sort_asc(a * R)[K]",
                                       "a[1 + (R > 0)]",
                                       "log(P)"};
constexpr std::string_view kBitLeaves[] = {"z[N]"};
constexpr std::string_view kBits[] = {"(1 - B)", "(B * B)", "(I > 1)", "(k == K)", "max(z[1:N])"};
constexpr std::string_view kIntLeaves[] = {"m", "k", "B", "2"};
constexpr std::string_view kInts[] = {"(B + B)",       "(I % 3)",     "sum(z)",
                                      "find_first(z)", "(C ? I : I)", "min(I, I)"};
constexpr std::string_view kClassLeaves[] = {"k", "k", "1", "3", "(1 + B)"};
constexpr std::string_view kClasses[] = {"(1 + I % 3)", "(4 - K)"};
constexpr std::string_view kIndexLeaves[] = {"1", "2", "3", "4"};
constexpr std::string_view kIndices[] = {"g[N]", "K"};
constexpr std::string_view kConditionLeaves[] = {"B", "(I < m)", "(k != K)", "(I <= 2)", "(R > 0.1)"};
constexpr std::string_view kConditions[] = {"(C && C)", "(C || C)", "!C"};
constexpr std::string_view kProbabilityLeaves[] = {"p", "w[K]", "0.3", "(1 - p)"};
constexpr std::string_view kProbabilities[] = {"inv_logit(tanh(R))", "(P * P)", "(C ? P : P)"};
constexpr std::string_view kStatementLeaves[] = {
    "target += tanh(R);",
    "target += 0.1 * R;",
    "y[N] ~ normal(R, s);",
    "y ~ student_t(3, R, 1 + I);",
    "B ~ bernoulli(P);",
    "z[N] ~ bernoulli_logit(R);",
    "z ~ bernoulli(P);",
    "0 ~ bernoulli(B * P);",
    "1 ~ bernoulli(max(B, B) * P);",
    "K ~ categorical(w);",
    "m ~ poisson(s + B);",
    "m ~ poisson_log(tanh(R));",
    "1 ~ binomial(m, P);",
    "I ~ neg_binomial_2(s, 1 + I);",
    "z ~ markov(P);",
    "m ~ discrete_range(B, 6);",
    "2 ~ poisson(1.5);",
    "y[N] ~ normal(tanh(R), s + I) T[-4, ];",
    "y[N] ~ normal(0, s - 0.6 * B);",
    "if (C && C) reject(\"state \", m);",
    "if (C && C) target += negative_infinity();",
    "target += R * sum(z) * 0.1;",
    "y[1:3] ~ multi_normal(a * tanh(R), diag_matrix(w) + 0.1 * B);",
    "y[1:N] ~ normal(R, 2);",
    "target += gamma_lcdf(s | 1 + I, 1);",
    "target += log_determinant(add_diag(rep_matrix(P, 7, 7), K));"};
constexpr std::string_view kStatements[] = {
    "if (C) { S }",
    "if (C) { S } else { S }",
    "for (i# in 1:4) { @ @ }",
    "for (i# in 1:N) { @ }",
    "for (i# in 1:4) { if (C) break; @ }",
    "for (i# in 2:4) { if (C) continue; @ target += p * (z[i#] == z[i# - 1]); }",
    "{ real t# = 0; for (i# in 1:4) { if (z[i#]) t# += R; else t# -= y[i#]; } target += 0.1 * s * t#; }",
    "{ vector[3] v# = a; v#[K] = R; v#[K] += R; target += tanh(v#[K]); }",
    "{ int n# = I; real t# = R; while (n# > 0) { n# -= 2; t# = sin(t#); } target += t#; }",
    "{ int n# = K; vector[n#] v# = head(a, n#); v# ~ normal(R, 2); }"};

class DiscreteProgramGenerator {
 public:
  explicit DiscreteProgramGenerator(std::uint64_t seed) : rng_(seed, 0) {}

  int draw(int low, int high) { return boost::random::uniform_int_distribution(low, high)(rng_); }

  std::string expand(std::string_view pattern, int depth) {
    const std::string suffix = std::to_string(++name_count_);
    std::string text;
    for (const char symbol : pattern) {
      if (symbol == '#') {
        text += suffix;
      } else if (symbol == '@') {
        loop_variables_.push_back("i" + suffix);
        text += expand("S", depth);
        loop_variables_.pop_back();
      } else {
        text += expand_symbol(symbol, depth);
      }
    }
    return text;
  }

 private:
  std::string choose(Patterns leaves, Patterns others, int depth) {
    const Patterns patterns = draw(0, depth + 1) > 0 ? leaves : others;
    return expand(patterns[draw(0, static_cast<int>(patterns.size()) - 1)], depth + 1);
  }

  std::string expand_symbol(char symbol, int depth) {
    constexpr int kStatementDepth = 1;
    switch (symbol) {
      case 'R': return choose(kRealLeaves, kReals, depth - 1);
      case 'B': return choose(kBitLeaves, kBits, 2 * depth);
      case 'I': return choose(kIntLeaves, kInts, 2 * depth);
      case 'K': return choose(kClassLeaves, kClasses, 2 * depth);
      case 'C': return choose(kConditionLeaves, kConditions, 2 * depth);
      case 'P': return choose(kProbabilityLeaves, kProbabilities, depth);
      case 'N':
        if (!loop_variables_.empty() && draw(0, 3) > 0) return loop_variables_.back();
        return choose(kIndexLeaves, kIndices, 2 * depth);
      case 'S':
        if (draw(0, 2 * depth + 1) > 0)
          return choose(kStatementLeaves, kStatementLeaves, kStatementDepth - 1);
        return choose(kStatements, kStatements, depth);
      default: return {symbol};
    }
  }

  Rng rng_;
  int name_count_ = 0;
  std::vector<std::string> loop_variables_;
};

}  // namespace

RandomDiscreteProgram make_random_discrete_program(std::uint64_t seed) {
  DiscreteProgramGenerator generator(seed);
  RandomDiscreteProgram program;
  std::vector<int> lower, upper, groups;
  std::vector<double> outcomes;
  for (int n = 0; n < 4; ++n) {
    lower.push_back(generator.draw(0, 7) == 0 ? 1 : 0);
    upper.push_back(generator.draw(0, 7) == 0 ? lower.back() : 1);
    program.bounds.emplace_back(lower.back(), upper.back());
    groups.push_back(generator.draw(1, 4));
    outcomes.push_back(generator.draw(-6, 6) / 4.0);
  }
  program.bounds.emplace_back(1, generator.draw(2, 3));
  program.bounds.emplace_back(generator.draw(0, 1), generator.draw(0, 1) == 0 ? 2 : 7);
  program.data =
      fmt::format(R"({{"y": [{}], "g": [{}], "low": [{}], "high": [{}]}})", fmt::join(outcomes, ", "),
                  fmt::join(groups, ", "), fmt::join(lower, ", "), fmt::join(upper, ", "));
  std::string statements;
  for (int count = generator.draw(2, 6); count > 0; --count) statements += generator.expand("  S\n", 0);
  program.source = fmt::format(
      "{}  array[4] int<lower=low, upper=high> z;\n  int<lower=1, upper={}> k;\n  int<lower={}, upper={}> "
      "m;\n}}\n"
      "model {{\n{}}}\n",
      kPreamble, program.bounds[4].second, program.bounds[5].first, program.bounds[5].second, statements);
  program.joint_source = fmt::format(
      "{}  vector[6] u;\n}}\nmodel {{\n  array[4] int z;\n  for (n in 1:4) z[n] = decode(u[n]);\n"
      "  int k = decode(u[5]);\n  int m = decode(u[6]);\n{}}}\n",
      kPreamble, statements);
  return program;
}

}  // namespace ppc::test
