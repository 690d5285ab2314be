// What the text of one CSV cell means.
#pragma once

#include <tandem/array/DataType.h>

#include <string>
#include <string_view>

namespace tandem::internal {

/// Returns whether the cell is empty, or a word for a missing value such as NA.
bool isMissing(std::string_view cell);
/// Returns whether it is a number, with either decimal mark.
bool isNumber(std::string_view cell);
/// Returns whether the mark in a number could also be grouping thousands, as in 1,234.
bool mayGroupThousands(std::string_view cell, char mark);

/// Stores the cell as an element of `type`. Returns why it cannot, or nothing.
std::string storeCell(std::string_view cell, char decimal, DataType type, void* element);

/// Returns a name with an apostrophe before it if a spreadsheet might not keep it as text, and the reverse of that.
std::string guardedName(const std::string& name);
std::string unguardedName(const std::string& cell);

}  // namespace tandem::internal
