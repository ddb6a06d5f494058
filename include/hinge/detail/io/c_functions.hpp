#pragma once

#include <string_view>

// The C99 text of an exported model. @ stands for the prefix, and $ for it in capitals.
namespace hinge::detail {

namespace c_text {

inline constexpr std::string_view opening = R"(#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-const-variable"
#pragma GCC diagnostic ignored "-Wunused-function"
#endif

static inline double @power(double base, int degree) {
  double result = 1;
  for (; degree > 0; degree /= 2, base *= base) result *= degree % 2 ? base : 1;
  return result;
}

)";

inline constexpr std::string_view closing = R"(
#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif
#endif
)";

inline constexpr std::string_view samples = R"(
/* A dense sample has no indices. */
typedef struct { const long *indices; const double *values; long count; } @sample;

static inline long @find(const long *sorted, long first, long end, long key) {
  while (first < end) {
    const long middle = first + (end - first) / 2;
    if (sorted[middle] == key) return middle;
    if (sorted[middle] < key) first = middle + 1; else end = middle;
  }
  return -1;
}

static inline int @is_valid(const @sample *x) {
  for (long k = 0; k < x->count; ++k) {
    if (!(x->values[k] >= $LEAST && x->values[k] <= 1e120)) return 0;
    if (x->indices && x->indices[k] <= (k > 0 ? x->indices[k - 1] : $FIRST_INDEX - 1)) return 0;
  }
  return 1;
}

static inline double @clamped(double value) { return $CLAMPS && value < 0 ? 0 : value; }

/* The scaled value of the feature in a slot. */
static inline double @feature(const @sample *x, long slot) {
  const long column = @columns[slot];
  const long at = x->indices ? @find(x->indices, 0, x->count, column + $FIRST_INDEX) : column;
  const double raw = at >= 0 && at < x->count ? x->values[at] : 0;
  return $SCALED ? @clamped((raw - (double)@offsets[slot]) * (double)@factors[slot]) : raw;
}

/* A part's sum between the scaled sample and `times` (0 or 1) times itself, over the slots from
   `first` on and all other columns. */
static inline double @own_sum(const @sample *x, int part, long first, double times) {
  double sum = 0;
  for (long slot = first; slot < $SLOTS; ++slot)
    sum += @term(part, @feature(x, slot), times * @feature(x, slot));
  for (long k = 0; $KEEPS_OTHERS && k < x->count; ++k) {
    const long column = x->indices ? x->indices[k] - $FIRST_INDEX : k;
    if (@find(@columns, 0, $HEAD, column) < 0 && @find(@columns, $HEAD, $SLOTS, column) < 0)
      sum += @term(part, @clamped(x->values[k]), times * @clamped(x->values[k]));
  }
  return sum;
}
)";

inline constexpr std::string_view decision = R"(
/* The upper half of a value's digits. `volatile` keeps the compiler from fusing the steps. */
static inline double @upper_half(double value) {
  const volatile double raised = 134217729.0 * value;
  const volatile double rest = raised - value;
  return raised - rest;
}

/* sum + a part's term. Where huge products may cancel, the rounding errors are gathered in *lost. */
static inline double @add_term(int part, double sum, double a, double b, double *lost) {
  if (!$CANCELS || !@is_product[part]) return sum + @term(part, a, b);
  const double a1 = @upper_half(a), a2 = a - a1, b1 = @upper_half(b), b2 = b - b1;
  const volatile double product = a * b;
  const volatile double next = sum + product;
  const volatile double added = next - sum;
  const volatile double kept = next - added;
  *lost += (a1 * b1 - product) + a1 * b2 + a2 * b1 + a2 * b2 + ((sum - kept) + (product - added));
  return next;
}

static inline int @evaluate(const @sample *x, double *g) {
  double cached[$CACHED + 1], outside[$PARTS], sums[$PARTS];
  if (!@is_valid(x)) return -1;
  for (long k = 0; k < $CACHED; ++k) cached[k] = @feature(x, k);
  for (int part = 0; part < $PARTS; ++part) {
    outside[part] = @is_distance[part] ? @own_sum(x, part, $HEAD, 0) : 0;
    sums[part] = $USES_SELF ? @own_sum(x, part, 0, 1) : 0;
  }
  const double self = $USES_SELF ? @kernel(sums) : 0;
  for (long m = 0; m < $MACHINES; ++m)
    g[m] = (double)@biases[m] + ($USES_SELF ? (double)@self_weights[m] * self : 0);

  for (long i = 0; i < $VECTORS; ++i) {
    for (int part = 0; part < $PARTS; ++part) {
      double sum = outside[part], lost = 0;
      for (long k = 0; k < $HEAD; ++k) {
        const double z = k < $CACHED ? cached[k] : @feature(x, k);
        sum = @add_term(part, sum, z, (double)@heads[i * $HEAD + k], &lost);
      }
      for (long k = @tail_starts[i]; k < @tail_starts[i + 1]; ++k) {
        const double z = @feature(x, @tail_slots[k]);
        sum = @add_term(part, sum - @term(part, z, 0), z, (double)@tail_values[k], &lost);
      }
      sums[part] = @is_distance[part] && sum < 0 ? 0 : sum + lost;
    }
    const double value = @kernel(sums);
    for (long k = @term_starts[i]; k < @term_starts[i + 1]; ++k)
      g[@term_machines[k]] += (double)@term_coefficients[k] * value;
  }
  for (long m = 0; m < $MACHINES; ++m) {
    if (!(g[m] > -1e308 && g[m] < 1e308)) return -1;
  }
  return 0;
}

/* Fills g[$MACHINES] from x[$FEATURES].
   Returns 0, or -1 if a value is not finite or is too large. */
static inline int @decision_values(const double *x, double *g) {
  const @sample sample = {0, x, $FEATURES};
  return @evaluate(&sample, g);
}

/* The same from `count` entries, whose indices ascend from $FIRST_INDEX. */
static inline int @decision_values_sparse(
    const long *indices, const double *values, long count, double *g) {
  const @sample sample = {indices, values, count};
  return @evaluate(&sample, g);
}
)";

inline constexpr std::string_view regression = R"(
/* The quantity; NaN for a sample that is refused. */
typedef double @prediction;
static inline double @refused(void) { volatile double zero = 0; return zero / zero; }
static inline double @predict_from(const double *g) { return g[0]; }
)";

inline constexpr std::string_view novelty = R"(
/* 1 for a sample like the training data, -1 for a novel one, and 0 for one that is refused. */
typedef int @prediction;
static inline int @refused(void) { return 0; }
static inline int @predict_from(const double *g) { return g[0] >= 0 ? 1 : -1; }
)";

inline constexpr std::string_view classes = R"(
/* A position in @labels; -1 for a sample that is refused. */
typedef int @prediction;
static inline int @refused(void) { return -1; }

/* The machine whose value is positive for class j and negative for class i < j. */
static inline long @pair(long i, long j) { return i * (2 * $CLASSES - i - 1) / 2 + j - i - 1; }

static inline int @largest(const double *scores) {
  int best = 0;
  for (int k = 1; k < $CLASSES; ++k) best = scores[k] > scores[best] ? k : best;
  return best;
}
)";

inline constexpr std::string_view largest_score = R"(
static inline int @predict_from(const double *g) { return @largest(g); }
)";

inline constexpr std::string_view voting = R"(
/* The most votes win; a tie goes to the class whose decision values sum highest. */
static inline int @predict_from(const double *g) {
  int best = 0, most = -1;
  double highest = 0;
  for (int i = 0; i < $CLASSES; ++i) {
    int votes = 0;
    double total = 0;
    for (int j = 0; j < $CLASSES; ++j) {
      if (j < i) { votes += g[@pair(j, i)] > 0; total += g[@pair(j, i)]; }
      if (j > i) { votes += g[@pair(i, j)] <= 0; total -= g[@pair(i, j)]; }
    }
    if (votes > most || (votes == most && total > highest)) {
      best = i;
      most = votes;
      highest = total;
    }
  }
  return best;
}
)";

inline constexpr std::string_view sigmoid = R"(
/* The probability of a machine's positive side (1) or its negative side (-1). */
static inline double @sigmoid(const double *g, long m, int side) {
  const double exponent = side * ((double)@sigmoid_a[m] * g[m] + (double)@sigmoid_b[m]);
  return 1 / (1 + exp(exponent < 600 ? exponent : 600));
}
)";

inline constexpr std::string_view two_probabilities = R"(
static inline void @probabilities_from(const double *g, double *p) {
  p[0] = @sigmoid(g, 0, -1);
  p[1] = @sigmoid(g, 0, 1);
}
)";

inline constexpr std::string_view normalised_probabilities = R"(
static inline void @probabilities_from(const double *g, double *p) {
  double total = 0;
  for (int k = 0; k < $CLASSES; ++k) total += p[k] = @sigmoid(g, k, 1);
  for (int k = 0; k < $CLASSES; ++k) p[k] /= total;
}
)";

inline constexpr std::string_view coupled_probabilities = R"(
/* Pairwise coupling: p sums to 1 and minimises p'Qp. */
static inline void @probabilities_from(const double *g, double *p) {
  double q[$CLASSES][$CLASSES] = {{0}}, slope[$CLASSES];
  for (int i = 0; i < $CLASSES; ++i) {
    p[i] = 1.0 / $CLASSES;
    for (int j = i + 1; j < $CLASSES; ++j) {
      double later = @sigmoid(g, @pair(i, j), 1);
      later = later < 1e-7 ? 1e-7 : later > 1 - 1e-7 ? 1 - 1e-7 : later;
      q[i][i] += later * later;
      q[j][j] += (1 - later) * (1 - later);
      q[i][j] = q[j][i] = -later * (1 - later);
    }
  }
  for (int sweep = 0; sweep < 100 || sweep < $CLASSES; ++sweep) {
    double quadratic = 0, total = 1;
    int level = 1;
    for (int i = 0; i < $CLASSES; ++i) {
      slope[i] = 0;
      for (int j = 0; j < $CLASSES; ++j) slope[i] += q[i][j] * p[j];
      quadratic += slope[i] * p[i];
    }
    for (int i = 0; i < $CLASSES; ++i) level &= fabs(slope[i] - quadratic) * $CLASSES < 1e-6;
    if (level) return;
    for (int i = 0; i < $CLASSES; ++i) {
      const double step = (quadratic / total - slope[i]) / q[i][i];
      p[i] += step;
      total += step;
      quadratic += step * (2 * slope[i] + step * q[i][i]);
      for (int j = 0; j < $CLASSES; ++j) slope[j] += step * q[i][j];
    }
    for (int i = 0; i < $CLASSES; ++i) p[i] = p[i] > 0 ? p[i] / total : 0;
  }
}
)";

inline constexpr std::string_view probabilities = R"(
/* Fills p[$CLASSES] from x[$FEATURES]. Returns 0, or -1 for a sample that is refused. */
static inline int @probabilities(const double *x, double *p) {
  double g[$MACHINES];
  if (@decision_values(x, g) != 0) return -1;
  @probabilities_from(g, p);
  return 0;
}
)";

inline constexpr std::string_view most_probable = R"(
static inline int @predict_from(const double *g) {
  double p[$CLASSES];
  @probabilities_from(g, p);
  return @largest(p);
}
)";

inline constexpr std::string_view prediction = R"(
static inline @prediction @predict(const double *x) {
  double g[$MACHINES];
  return @decision_values(x, g) == 0 ? @predict_from(g) : @refused();
}

static inline @prediction @predict_sparse(const long *indices, const double *values, long count) {
  double g[$MACHINES];
  return @decision_values_sparse(indices, values, count, g) == 0 ? @predict_from(g) : @refused();
}
)";

}  // namespace c_text

}  // namespace hinge::detail
