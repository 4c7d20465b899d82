#include "compiler/ir/print.h"

#include <fmt/format.h>

#include <array>

#include "compiler/ir/walk.h"

namespace ppc::ir {
namespace {

constexpr std::array kToleranceSuffixes{"", " [consistent]", " [relative]", " [absolute]"};
constexpr std::array kTypeNames{"void", "bool", "int", "real"};

const char* get_type_name(Value value) { return kTypeNames[static_cast<int>(value->type)]; }

class Printer {
 public:
  std::string print(const Function& function) {
    text_ = fmt::format("function {}(", function.name);
    for (Value param : function.params) {
      text_ +=
          fmt::format("{}{}: {}{}", param->id == 0 ? "" : ", ", format_value(param), get_type_name(param),
                      !param->is_buffer    ? ""
                      : param->integer > 0 ? fmt::format("[{}]", param->integer)
                                           : "[]");
    }
    text_ += ") {\n";
    print(function.body, 1);
    return text_ + "}\n";
  }

 private:
  std::string format_value(Value value) {
    switch (value->op) {
      case Op::Constant:
        if (value->type == Type::Bool) return value->integer != 0 ? "true" : "false";
        return value->type == Type::Int ? fmt::format("{}", value->integer)
                                        : fmt::format("{:#}", value->real);
      case Op::Param: return fmt::format("arg{}", value->id);
      case Op::Global: return fmt::format("data{}", value->id);
      case Op::FunctionRef: return fmt::format("function{}", value->id);
      default:
        if (numbers_[value] == 0) numbers_[value] = ++value_count_;
        return fmt::format("{}{}",
                           value->is_buffer       ? 'b'
                           : value->op == Op::For ? 'i'
                                                  : '%',
                           numbers_[value]);
    }
  }

  std::string format_operands(const Inst& inst) {
    std::string list;
    for (Value operand : inst.operands) list += (list.empty() ? "" : ", ") + format_value(operand);
    return list;
  }

  std::string format_element(const Inst& inst) {
    const std::string buffer = format_value(inst.operand(0));
    return fmt::format("{}[{}]", buffer, format_value(inst.operand(1)));
  }

  std::string format_instruction(Inst& inst) {
    const std::string width = inst.width > 1 ? fmt::format(" x{}", inst.width) : "";
    const std::string_view op = get_traits(inst.op).name;
    switch (inst.op) {
      case Op::Load: return format_element(inst);
      case Op::Store: return format_element(inst) + " = " + format_value(inst.operand(2));
      case Op::AddTo: return format_element(inst) + " += " + format_value(inst.operand(2));
      case Op::Alloc: return fmt::format("alloc {} {}{}", get_type_name(&inst), format_operands(inst), width);
      case Op::For: return fmt::format("for {} < {}{}", format_value(&inst), format_operands(inst), width);
      case Op::Primitive: return fmt::format("{}({})", inst.primitive->name, format_operands(inst));
      case Op::Check:
        return fmt::format("{} {}", inst.failure == abi::Status::Rejected ? "check" : "assert",
                           format_operands(inst));
      case Op::Call:
        return inst.kernel != nullptr ? fmt::format("call {}({})", inst.kernel->name, format_operands(inst))
                                      : fmt::format("call function{}({})", inst.id, format_operands(inst));
      default: return fmt::format("{} {}", op, format_operands(inst));
    }
  }

  void print(const Block& block, std::size_t depth) {
    const std::string indent(2 * depth, ' ');
    for (Inst* inst : block) {
      text_ += indent;
      if (inst->type != Type::Void && inst->op != Op::For) text_ += format_value(inst) + " = ";
      text_ += format_instruction(*inst);
      if (inst->op == Op::Mul || inst->is_math_call())
        text_ += kToleranceSuffixes[std::to_underlying(inst->tolerance)];
      if (inst->is_region()) {
        text_ += " {\n";
        print(inst->body, depth + 1);
        if (!inst->otherwise.empty()) text_ += indent + "} else {\n";
        print(inst->otherwise, depth + 1);
        text_ += indent + "}";
      }
      text_ += '\n';
    }
  }

  std::string text_;
  InstMap<int> numbers_;
  int value_count_ = 0;
};

}  // namespace

std::string to_string(const Function& function) { return Printer().print(function); }

std::string to_string(const Module& module) {
  std::string text;
  for (const Function& function : module.functions) text += to_string(function);
  return text;
}

}  // namespace ppc::ir
