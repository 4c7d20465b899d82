#pragma once
// GCC reports reads past the inline storage on paths that the vector's size excludes.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wstringop-overread"
#endif
#include <boost/container/small_vector.hpp>
#pragma GCC diagnostic pop

namespace ppc::factors {

template <class T, std::size_t kInlineCapacity>
using SmallVector = boost::container::small_vector<T, kInlineCapacity>;

}  // namespace ppc::factors
