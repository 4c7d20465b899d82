#pragma once
#include <list>
#include <memory>
#include <mutex>
#include <string>

namespace ppc {

class MachineCode;

/// An LRU cache of machine code, keyed by the text of its LLVM IR. Thread-safe.
class CodeCache {
 public:
  /// Returns null on a miss.
  [[nodiscard]] std::shared_ptr<const MachineCode> find(const std::string& text);
  void add(std::string text, std::shared_ptr<const MachineCode> code);

 private:
  struct Item {
    std::string text;
    std::shared_ptr<const MachineCode> code;
  };

  std::mutex mutex_;
  std::list<Item> items_;  ///< The most recently used first.
};

}  // namespace ppc
