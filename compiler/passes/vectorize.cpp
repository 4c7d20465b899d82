#include "compiler/passes/vectorize.h"

#include <bit>
#include <cmath>
#include <utility>

#include "compiler/ir/builder.h"
#include "compiler/ir/cost.h"
#include "compiler/ir/dependence.h"

namespace ppc {
namespace {

using namespace ir;

constexpr double kCyclesPerLaneSum = 5;
constexpr int kMaxSizeToDouble = 160;
constexpr std::int64_t kMaxPrivateSum = 4096;

/// The lane classification, legality and cost of vectorising one loop.
class VectorLoop {
 public:
  VectorLoop(Inst* loop, int width, int host_width, const InstSet& resized)
      : info_(loop), width_(width), sum_width_(std::min(width, host_width)) {
    lanes_[loop] = Lanes::Consecutive;
    while (std::exchange(changed_, false)) classify(loop->body, 0);
    const auto prevents_vectorization = [&](Inst* inst) {
      return inst->op == Op::While || inst->op == Op::Call || inst->op == Op::Resize ||
             (inst->op == Op::Alloc && lanes_(inst->operand(0)) != Lanes::Uniform);
    };
    is_legal_ = !contains(loop->body, prevents_vectorization) && is_parallel(info_);
    if (is_legal_) choose_private_sums(resized);
  }

  [[nodiscard]] double estimate_total_cycles() const {
    if (!is_legal_) return Range{}.hi;
    double total = std::ceil(estimate_trip_count(*info_.loop) / sum_width_) *
                   (1 + estimate_vector_cycles(info_.loop->body));
    for (Value buffer : private_sums_)
      total += kCyclesPerLaneSum * static_cast<double>(*get_constant_size(buffer));
    return total;
  }

  /// Marks the loop, and appends it with the per-lane sums around it.
  void emit(Builder& b) {
    Inst* loop = info_.loop;
    loop->width = width_;
    walk(loop, [&](Inst* inst) {
      inst->lanes = lanes_(inst);
      if (inst->is_buffer && inst->lanes == Lanes::Varying) inst->width = width_;
    });
    InstMap<Value> copies;
    for (Value buffer : private_sums_) {
      Value copy = copies[buffer] =
          b.alloc(buffer->type, b.integer(*get_constant_size(buffer)), b.zero(buffer->type));
      copy->lanes = Lanes::Varying;
      copy->width = sum_width_;
    }
    substitute(loop->body, copies);
    b.block().push_back(loop);
    for (Value buffer : private_sums_) {
      b.loop(copies(buffer)->operand(0), [&](Value i) { b.add_to(buffer, i, b.load(copies(buffer), i)); });
    }
  }

 private:
  [[nodiscard]] bool is_nonuniform(const Inst* value) const { return lanes_(value) != Lanes::Uniform; }

  [[nodiscard]] Lanes classify_lanes(const Inst& inst) const {
    if (inst.op == Op::Size || std::ranges::none_of(inst.operands, [&](Value x) { return is_nonuniform(x); }))
      return Lanes::Uniform;
    if (inst.op != Op::Add && inst.op != Op::Sub) return Lanes::Varying;
    const auto shifted = [&](int k) {
      return lanes_(inst.operand(k)) == Lanes::Consecutive && !is_nonuniform(inst.operand(1 - k));
    };
    return shifted(0) || (inst.op == Op::Add && shifted(1)) ? Lanes::Consecutive : Lanes::Varying;
  }

  /// `divergence` counts the enclosing regions whose condition or count varies between lanes.
  void classify(const Block& block, int divergence) {
    for (Inst* inst : block) {
      if (inst->op == Op::Alloc) {
        divergence_[inst] = divergence;
      } else if (inst->is_region()) {
        const int inner = divergence + (is_nonuniform(inst->operand(0)) ? 1 : 0);
        classify(inst->body, inner);
        classify(inst->otherwise, inner);
      } else {
        lanes_[inst] = classify_lanes(*inst);
      }
      if (inst->op != Op::Store && inst->op != Op::AddTo) continue;
      Value buffer = inst->operand(0);
      if (!info_.inside(buffer)) {
        lanes_[inst] = Lanes::Varying;
      } else if (is_nonuniform(inst) || divergence > divergence_(buffer)) {
        changed_ |= std::exchange(lanes_[buffer], Lanes::Varying) != Lanes::Varying;
      }
    }
  }

  /// Gives each lane a private copy of a buffer that lanes add to at the same element, if the buffer is small
  /// relative to the work.
  void choose_private_sums(const InstSet& resized) {
    const std::vector<Access>& accesses = info_.effects.accesses;
    for (const Access& access : accesses) {
      const auto size = get_constant_size(access.buffer);
      if (access.kind != Access::Kind::Add || !size || resized(access.buffer) || is_private_(access.buffer))
        continue;
      const Lanes index = lanes_(access.index);
      const double reuse = estimate_trip_count(*info_.loop) /
                           (index == Lanes::Uniform ? sum_width_ : 4.0 * static_cast<double>(*size));
      const bool only_added_to = std::ranges::all_of(accesses, [&](const Access& other) {
        return other.buffer != access.buffer || other.kind == Access::Kind::Add;
      });
      const bool has_consecutive_access = std::ranges::any_of(accesses, [&](const Access& other) {
        return other.buffer == access.buffer && other.index != nullptr &&
               lanes_(other.index) == Lanes::Consecutive;
      });
      if (only_added_to && !has_consecutive_access && *size <= kMaxPrivateSum && (reuse > 1 || *size == 1)) {
        is_private_[access.buffer] = true;
        private_sums_.push_back(access.buffer);
      }
    }
  }

  [[nodiscard]] double estimate_vector_cycles(const Inst& inst) const {
    const double scalar_cycles = estimate_cycles(inst);
    if (inst.is_math_call() && is_nonuniform(&inst) && !has_vector_form(inst))
      return scalar_cycles * sum_width_;
    if (!inst.is_access()) return is_nonuniform(&inst) ? 1.25 * scalar_cycles : scalar_cycles;
    const bool has_lane_copies = is_nonuniform(inst.operand(0)) || is_private_(inst.operand(0));
    const Lanes index = lanes_(inst.operand(1));
    if (index == Lanes::Uniform)
      return inst.op == Op::AddTo && is_nonuniform(&inst) && !has_lane_copies ? kCyclesPerLaneSum
                                                                              : scalar_cycles;
    return index == Lanes::Consecutive && !has_lane_copies ? 1.5 * scalar_cycles
                                                           : (inst.op == Op::Load ? 1 : 2) * sum_width_;
  }

  [[nodiscard]] double estimate_vector_cycles(const Block& block) const {
    double total = 0;
    for (const Inst* inst : block) {
      total += estimate_vector_cycles(*inst);
      if (!inst->is_region()) continue;
      // A loop with a varying count runs until its longest lane ends.
      const double count =
          !inst->is_loop() ? 1 : estimate_trip_count(*inst) * (is_nonuniform(inst->operand(0)) ? 1.5 : 1);
      total += count * estimate_vector_cycles(inst->body) + estimate_vector_cycles(inst->otherwise);
    }
    return total;
  }

  LoopInfo info_;
  int width_;
  int sum_width_;  ///< At most the host's vector width. Lanes that far apart share a copy of a sum.
  bool is_legal_ = false;
  bool changed_ = true;
  InstMap<Lanes> lanes_;
  InstMap<int> divergence_;
  InstSet is_private_;
  std::vector<Value> private_sums_;
};

class Vectorizer {
 public:
  Vectorizer(Function& function, int width)
      : function_(function), width_(width), resized_(find_resized_buffers(function)) {}

  /// Chooses the loops to vectorise, and returns the resulting cycles for `block`.
  double choose_loops(const Block& block) {
    double total = 0;
    for (Inst* inst : block) {
      double best = estimate_cycles(*inst);
      if (inst->is_region())
        best += (inst->is_loop() ? estimate_trip_count(*inst) : 1) * (1 + choose_loops(inst->body)) +
                choose_loops(inst->otherwise);
      if (inst->op == Op::For && inst->operand(0)->range.hi >= 2) {
        const double vector = VectorLoop(inst, choose_width(*inst), width_, resized_).estimate_total_cycles();
        chosen_[inst] = vector < best;
        best = std::min(best, vector);
      }
      total += best;
    }
    return total;
  }

  void apply(Block& block) {
    Builder b(function_, block);
    for (Inst* inst : std::exchange(block, {})) {
      if (chosen_(inst)) {
        VectorLoop(inst, choose_width(*inst), width_, resized_).emit(b);
        continue;
      }
      apply(inst->body);
      apply(inst->otherwise);
      block.push_back(inst);
    }
  }

 private:
  /// A multiple of the host's width hides the latency of an inner loop's sum, or of a maths function.
  [[nodiscard]] int choose_width(const Inst& loop) const {
    const double count = estimate_trip_count(loop);
    const bool has_loops = contains(loop.body, [](Inst* inst) { return inst->is_loop(); });
    const bool has_math_calls = contains(loop.body, [](Inst* inst) { return inst->is_math_call(); });
    int size = 0;
    walk(loop.body, [&](Inst*) { ++size; });
    const int max_vector_count = has_loops ? 4 : has_math_calls ? 2 : 1;
    const double min_rows_per_lane = has_loops ? 6 : 12;
    int vector_count = 1;
    while (vector_count < max_vector_count && size * vector_count <= kMaxSizeToDouble &&
           count >= min_rows_per_lane * vector_count * width_)
      vector_count *= 2;
    return static_cast<int>(std::bit_ceil(
        static_cast<unsigned>(std::min<double>(loop.operand(0)->range.hi, vector_count * width_))));
  }

  Function& function_;
  int width_;
  InstSet resized_;
  InstSet chosen_;
};

}  // namespace

void vectorize(Function& function, int width) {
  if (width == 1) return;
  Vectorizer vectorizer(function, width);
  vectorizer.choose_loops(function.body);
  vectorizer.apply(function.body);
}

}  // namespace ppc
