#include "tests/optimizer/random_program.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "ppc/random.h"

namespace ppc::test {
namespace {

constexpr std::string_view kPreamble = R"(functions {
  real clip(real x, real top) { if (x > top) return top; if (x < -top) return -top + 0.1 * (x + top); return x; }
  real first_above(vector v, real t) { for (i in 1:rows(v)) if (v[i] > t + 0.123) return v[i] * t; return t; }
  vector either(vector v, real t) { if (t > 0.31) return v * t; return reverse(v); }
  real power(real x, int n) { return n <= 0 ? 1.0 : x * power(x, n - 1); }
  void prior_lp(real x) { x ~ normal(0.5, 2); }
}
data {
  int N; int K; int J;
  vector[N] x; vector[N] y; vector[N] w; vector[N] far; vector[N] cap; matrix[N, K] X;
  vector[N] x_copy; vector[N] w_copy;
  array[N] int g; array[N] int z; array[N] int c; array[J] int from; array[J] int to;
}
parameters { real a; real b; real<lower=0> s; real<lower=0, upper=1> p; vector[K] beta; vector[J] u; vector[N] e; }
)";

/// A grammar. `$r` is a real, `$v` a vector of length N, `$n` an index up to N, and so on, as `expand` lists.
using Choices = std::vector<std::string_view>;
const Choices kRealLeaves{"a",  "b",        "s",        "p",          "0.5",   "-1.25", "2.0", "$R", "$R",
                          "$R", "beta[$k]", "beta[$I]", "$A[$j, $k]", "u[$j]", "$e",    "$e",  "$e"};
const Choices kElements{"x[$n]",  "y[$n]",  "w[$n]",      "e[$n]",       "u[g[$n]]", "X[$n, $k]",
                        "$V[$n]", "$V[$n]", "$M[$n, $k]", "1.0 * c[$n]", "u[$G[$n]]"};
const Choices kReals{"($r + $r)",
                     "($r + $r)",
                     "($r - $r)",
                     "($r * $r)",
                     "($r * $r)",
                     "($r / $p)",
                     "(-$r)",
                     "log($p)",
                     "sqrt($p)",
                     "tanh($r)",
                     "inv_logit($r)",
                     "log1p_exp($r)",
                     "log_sum_exp($r, $r)",
                     "square($r)",
                     "abs($r)",
                     "fmax($r, 0.37)",
                     "($c ? $r : $r)",
                     "clip($r, 1.1)",
                     "(0.1 * sum($v))",
                     "0.1 * dot_product($v, $v)",
                     "first_above($v, $r)",
                     "power(tanh($r), K)",
                     "lgamma($p)",
                     "pow($p, tanh($r))",
                     "sum(beta[1:$k])",
                     "log_sum_exp(beta * $r)",
                     "softmax(u)[$j]",
                     "0.1 * sum($V[from[$j]:to[$j]])",
                     "normal_lpdf($r | $r, $p)",
                     "digamma($p)"};
/// Reals that are exactly 0 if each operation rounds as written. `$#` repeats the preceding index, and the
/// optimiser cannot merge an expression of `x` with the same expression of `x_copy`.
const Choices kZeros{"(1 - (s + p) / (p + s))", "(a * b + a * b - 2 * a * b)", "(1 - s * p / (p * s))",
                     "(log(exp(1e-20 * a)))"};
const Choices kRowZeros{"(s * x[$n] - s * x_copy[$#])",
                        "(1 - (s + w[$n]) / (s + w_copy[$#]))",
                        "(1 - (p * w[$n] + p) / (p * w_copy[$#] + p))",
                        "(square(e[$n]) + square(e[$#] + x[$#] * 0) - 2 * e[$#] * e[$#])",
                        "(a * x[$n] + b - (b + x_copy[$#] * a))",
                        "(exp(b * x[$n]) / exp(b * x_copy[$#]) - 1)"};
/// Vectors with an exact 0 where a vector loop meets a scalar that is computed outside it.
const Choices kVectorsWithZeros{"(s * x - s * x[1])",
                                "(1 - s ./ (s + w))",
                                "(1 - (s + w) / (s + w[N]))",
                                "(exp(e) - exp(e[N]))",
                                "(log(s + w) - log(s + w[1]))",
                                "(log1p(p * w) - log1p(p * w[N]))",
                                "(inv_logit(a + x) / inv_logit(a + x[1]) - 1)",
                                "(log1p_exp(e) - log1p_exp(e[1]))",
                                "(Phi(b * x) - Phi(b * x[N]))",
                                "(pow(s + w, p) - pow(s + w[1], p))",
                                "(lgamma(s + w) - lgamma(s + w[1]))"};
/// Reals of ordinary size that depend on the last bit of an intermediate value, or on its extreme range.
const Choices kSensitiveReals{"($0 == 0 ? a : b)",
                              "($0 < 0 ? s : p)",
                              "sqrt($0)",
                              "sqrt(-$0)",
                              "pow(abs($0), 0.05 * p)",
                              "1e18 * log1p(1e-18 * $p)",
                              "1e18 * sum(log1m(1e-19 * p * w))",
                              "log(1e-30 - sum(log1m(1e-20 * (s + w))))",
                              "exp(400 + tanh($r)) / (exp(400 + a) + exp(400 + b))",
                              "exp(-400 + tanh($r)) / (exp(-400 + a) + exp(-400 + b))",
                              "1e200 * s * inv(1e200 * $p)",
                              "((1e-310 * s) / (1e-310 * p) > 2 ? a : b)"};
const Choices kSensitiveUpdates{
    "if ($0 != 0) reject(\"not zero\");",
    "$0 ~ exponential(s);",
    "1 ~ bernoulli(1 + $0);",
    "target += pow(abs($Z), 0.05);",
    "y ~ normal(sqrt(abs($Z)) * 1e6, 1e6 * s);",
    "{ vector[N] d = $Z; for (n in 1:N) target += d[n] <= 0 ? a : b; }",
    "{ vector[N] d = $Z; for (n in 1:N) target += d[n] >= 0 ? a : b; }",
    "target += 1e18 * log1p(1e-18 * p * w);",
    "w ~ student_t(1e17, a, s);",
    "{ real d = a; if $c { d += b; d += s; } else { d += b; d += s; } target += d == a + b + s; }",
    "{ vector[N] d = e; d += a; d += b * x; for (n in 1:N) target += d[n] == e[n] + a + b * x_copy[n]; }",
    ("{ real d = a; real f = a; for (n in 1:N) { d += x[n] * s; d -= p; f = x_copy[n] * s + 1 * f - p; "
     "target += d == f; } }")};
const Choices kPositives{"s", "s", "p", "1.5", "exp(tanh($r))", "(0.5 + square($r))", "(s + p)"};
const Choices kConditions{"($r > 0.4321)", "($r < -0.1234)", "(a > b)", "(K > 2)", "($k == 1)", "$z", "$z",
                          "($c && $c)",    "(!$c)"};
const Choices kRowConditions{"(z[$n] == 1)", "(c[$n] > 1)", "(x[$n] > 0.01)"};
const Choices kVectorLeaves{
    "x", "y", "w", "e", "u[g]", "(X * beta)", "$V", "$V", "$V", "rep_vector($r, N)", "X[, $k]"};
const Choices kVectors{
    "($v + $v)",      "($v - $r)",   "($r * $v)",     "($r + $v)",   "($v .* $v)",
    "($v / $p)",      "tanh($v)",    "inv_logit($v)", "reverse($v)", "(0.1 * cumulative_sum($v))",
    "either($v, $r)", "($M * beta)", "($c ? $v : $v)"};
const Choices kUpdates{"$R = $r;",
                       "$R += $r;",
                       "$R += $r;",
                       "$R *= tanh($r);",
                       "$V = $v;",
                       "$V += $v;",
                       "$V += $r;",
                       "$M[, $k] = $v;",
                       "$I = $I % K + 1;",
                       "if $c $I = $k;",
                       "$A[$j] = beta * $r;",
                       "$A[$j, $k] += $r;",
                       "$A[$j] += 0.5 * $A[$j];",
                       "target += log_sum_exp($A[$j, 1:$I]);",
                       "target += max($A[$j]);",
                       "target += $r;",
                       "target += $r;",
                       "target += 0.1 * $v;",
                       "$r ~ normal($r, $p);",
                       "y ~ normal($v, $p);",
                       "y ~ normal(a + b * x + u[g], $p);",
                       "y ~ normal(X * beta + $r, $p);",
                       "far ~ normal(1e9 + a + b * x, s);",
                       "y ~ normal(a + 1e-9 * b * far, s);",
                       "target += student_t_lpdf($v | 3, $r, $p);",
                       "z ~ bernoulli_logit($v);",
                       "z ~ bernoulli_logit(a + b * w + u[g]);",
                       "c ~ poisson_log(tanh($v));",
                       "c ~ poisson_log(u[g] + b * w);",
                       "c ~ neg_binomial_2_log(tanh($v), $p);",
                       "u ~ normal($r, $p);",
                       "for (n in 1:N) for (k in 1:K) X[n, k] ~ normal(a * k + b * w[n] + $R, s);",
                       "for (k in 1:K) for (n in 1:N) for (j in 1:J) X[n, k] ~ cauchy(u[g[n]], j);",
                       ("{ matrix[N, K] m; for (n in 1:N) for (k in 1:K) m[n, k] = a * k + b * w[n]; "
                        "for (n in 1:N) for (k in 1:K) X[n, k] ~ normal(m[n, k], s); }"),
                       "prior_lp($r);",
                       "target += -0.5 * dot_self($v);",
                       "$V[from[$j]:to[$j]] *= 0.5;",
                       "beta ~ multi_normal(rep_vector($r, K), add_diag(crossprod(X), 1));",
                       "target += 0.01 * sum(cholesky_decompose(add_diag(crossprod($M), $p)));"};
const Choices kRowUpdates{"$V[$n] = $r;",
                          "$V[$n] = $r;",
                          "$V[$n] += $r;",
                          "$V[$n] += $r;",
                          "$M[$n, $k] = $r;",
                          "$M[$n, $k] += $r;",
                          "y[$n] ~ normal($r, $p);",
                          "y[$n] ~ normal(u[g[$n]] + b * x[$n], s);",
                          "z[$n] ~ bernoulli(inv_logit(tanh($r)));",
                          "target += w[$n] * normal_lpdf(y[$n] | $r, $p);",
                          "target += c[$n] * $r;",
                          "target += log_mix(p, normal_lpdf(y[$n] | $r, s), normal_lpdf(y[$n] | $r, 2));",
                          "target += is_inf(cap[$n]) ? 0 : tanh(cap[$n] * s);",
                          "target += log($p);",
                          "target += log_sum_exp(log(w[$n]) + $r, $r);",
                          "$V[2:N] = $V[1:N - 1];",
                          "$G[$n] = $j;",
                          "$G[$n] = $c ? 1 : $G[$n];",
                          "$A[g[$n], $k] += $r;",
                          "$V[g[$n] % N + 1] += $r;"};
const Choices kRareUpdates{"if ($r > 3.21) reject(\"too large\");", "target += 0.01 * target();",
                           "$R = log(0.3 + $r);", "$r ~ exponential(1);", "$R = beta[$j];"};

class Generator {
 public:
  explicit Generator(std::uint64_t seed) : rng_(seed, 0) {}

  RandomProgram generate() {
    RandomProgram program{std::string(kPreamble), make_data()};
    program.source += "model {\n" + block(3 + below(5), 0) + "}\n";
    return program;
  }

 private:
  int below(std::size_t count) { return static_cast<int>(rng_() % count); }
  bool chance(int percent) { return below(100) < percent; }
  double number() { return (below(4001) - 2000) / 1000.0; }
  template <class List>
  auto pick(const List& list) {
    return list[below(list.size())];
  }

  Data make_data() {
    rows_ = pick(std::vector{0, 1, 2, 3, 5, 8, 9, 13, 16, 23, 40, 70, 150, 400, 1500});
    const int columns = pick(std::vector{1, 2, 3, 4, 12});
    const int groups = pick(std::vector{1, 2, 3, 5, 11});
    const bool coarse = chance(50);  // Then many rows are equal.
    Data data;
    const auto fill = [&](const char* name, std::vector<std::int64_t> shape, auto element) {
      DataValue& value = data[name];
      std::int64_t count = 1;
      for (const std::int64_t size : shape) count *= size;
      for (int i = 0; i < count; ++i) value.reals.push_back(element(i));
      value.shape = std::move(shape);
    };
    const auto measurement = [&](int) { return coarse ? below(2) - 0.25 : number(); };
    fill("N", {}, [&](int) { return rows_; });
    fill("K", {}, [&](int) { return columns; });
    fill("J", {}, [&](int) { return groups; });
    fill("x", {rows_}, measurement);
    fill("X", {rows_, columns}, measurement);
    fill("y", {rows_}, [&](int) { return number(); });
    fill("w", {rows_}, [&](int) { return below(3); });
    data["x_copy"] = data["x"];
    data["w_copy"] = data["w"];
    fill("far", {rows_}, [&](int) { return 1e9 + number(); });
    fill("cap", {rows_}, [&](int) { return chance(30) ? INFINITY : number(); });
    fill("g", {rows_}, [&](int) { return 1 + below(groups); });
    fill("z", {rows_}, [&](int) { return below(2); });
    fill("c", {rows_}, [&](int) { return below(4); });
    fill("from", {groups}, [&](int) { return 1 + below(std::max(rows_, 1)); });
    fill("to", {groups}, [&](int) { return below(rows_ + 1); });
    return data;
  }

  std::string name_of(char kind, std::string_view fallback) {
    const std::vector<std::string>& names = scope_[kind];
    return names.empty() || (fallback.size() == 1 && chance(15)) ? std::string(fallback)
           : chance(60)                                          ? names.back()
                                                                 : pick(names);
  }

  std::string expand(char kind, int depth) {
    const auto either = [&](const Choices& leaves, const Choices& rest) {
      return expand(pick(depth > 2 || chance(25 + 20 * depth) ? leaves : rest), depth + 1);
    };
    switch (kind) {
      case 'r':
        return chance(4) ? "(" + expand(pick(kSensitiveReals), depth + 1) + ")" : either(kRealLeaves, kReals);
      case '0': return expand(pick(rows_ > 0 && chance(70) ? kRowZeros : kZeros), depth);
      case 'Z': return rows_ > 0 ? std::string(pick(kVectorsWithZeros)) : "e";
      case '#': return last_row_index_;
      case 'v': return either(kVectorLeaves, kVectors);
      case 'p': return expand(pick(kPositives), depth + 1);
      case 'c': return depth > 3 ? "(a > b)" : expand(pick(kConditions), depth + 1);
      case 'e': return rows_ > 0 ? expand(pick(kElements), depth) : "b";
      case 'z': return rows_ > 0 ? expand(pick(kRowConditions), depth) : "(b > 0)";
      case 'n': return last_row_index_ = name_of('n', chance(50) ? "1" : "N");
      case 'k': return name_of('k', chance(50) ? "1" : "K");
      case 'j': return name_of('j', chance(50) ? "1" : "J");
      default: return name_of(kind, "");
    }
  }

  std::string expand(std::string_view pattern, int depth = 0) {
    std::string text;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
      text += pattern[at] == '$' ? expand(pattern[++at], depth) : std::string(1, pattern[at]);
    }
    return text;
  }

  std::string declare(char kind, std::string_view type, std::string_view initial) {
    const std::string name = fmt::format("t{}", ++names_);
    const std::string text = fmt::format("{} {} = {};\n", type, name, expand(initial, 1));
    scope_[kind].push_back(name);
    return text;
  }

  std::string loop(int depth) {
    const std::string i = fmt::format("i{}", ++names_);
    const auto outer = scope_;
    std::string range;
    const int kind = below(8);
    if (kind < 3) {
      range = "1:N";
      scope_['n'] = {i};
      if (kind == 0) scope_['n'] = {"N + 1 - " + i, i};
    } else if (kind == 3) {
      range = "2:N";
      scope_['n'] = {i + " - 1", i + " - 1", i};
    } else if (kind < 7) {
      range = kind == 4 ? expand(chance(50) ? "1:K" : "1:$k") : kind == 5 ? "1:J" : expand("from[$j]:to[$j]");
      scope_[kind == 4 ? 'k' : kind == 5 ? 'j' : 'n'].push_back(i);
    }
    std::string body = block(1 + below(3), depth + 1);
    if (chance(15)) body = expand(chance(50) ? "if $c break;\n" : "if $c continue;\n") + body;
    scope_ = outer;
    if (!range.empty()) return fmt::format("for ({} in {}) {{\n{}}}\n", i, range, body);
    return fmt::format("real {0} = p;\nwhile ({0} < 2) {{\n{0} += 0.4 + p;\n{1}}}\n", i, body);
  }

  std::string statement(int depth) {
    const int kind = below(100);
    if (kind < 25 && depth < (rows_ > 100 ? 1 : rows_ > 20 ? 2 : 3)) return loop(depth);
    if (kind < 35 && depth < 3) {
      const std::string head = expand("if $c {\n") + block(1 + below(2), depth + 1);
      return head + (chance(50) ? "} else {\n" + block(1, depth + 1) : "") + "}\n";
    }
    if (kind < 45) return chance(70) ? declare('R', "real", "$r") : declare('V', "vector[N]", "$v");
    if (kind < 46) return declare('I', "int", "$k");
    if (kind < 48) return expand(pick(kRareUpdates)) + "\n";
    if (kind < 56) return expand(pick(kSensitiveUpdates), 1) + "\n";
    const bool per_row = rows_ > 0 && chance(scope_['n'].empty() ? 15 : 75);
    return expand(pick(per_row ? kRowUpdates : kUpdates), 1) + "\n";
  }

  std::string block(int statements, int depth) {
    const auto outer = scope_;
    std::string text;
    if (depth == 0) {
      text += declare('R', "real", "a * b");
      text += declare('I', "int", "1");
      text += declare('G', "array[N] int", "g");
      text += declare('A', "array[J] vector[K]",
                      chance(50) ? "rep_array(beta, J)" : "rep_array(linspaced_vector(K, 0, 1), J)");
      text += declare('M', "matrix[N, K]", chance(50) ? "X" : "X * b");
      text += declare('V', "vector[N]", chance(50) ? "rep_vector(0, N)" : "a + x");
    }
    for (int k = 0; k < statements; ++k) text += statement(depth);
    if (depth == 0)
      text += expand(
          pick(Choices{"target += $R;\n", "y ~ normal($V, s);\n", "target += $R + sum($V) + sum($M);\n"}));
    scope_ = outer;
    return text;
  }

  Rng rng_;
  int rows_ = 0;
  int names_ = 0;
  std::string last_row_index_;
  std::map<char, std::vector<std::string>> scope_;
};

}  // namespace

RandomProgram make_random_program(std::uint64_t seed) { return Generator(seed).generate(); }

}  // namespace ppc::test
