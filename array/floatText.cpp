#include "array/floatText.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "array/typeTable.h"

namespace tandem::internal {
namespace {

struct Digits {
  std::string whole;  // With the sign.
  std::string fraction;
  int exponent = 0;
};

template <class... Precision>
Digits digitsOf(double value, bool scientific, Precision... precision) {
  char buffer[400];
  const auto format = scientific ? std::chars_format::scientific : std::chars_format::fixed;
  const std::string written(buffer, std::to_chars(buffer, std::end(buffer), value, format, precision...).ptr);
  const size_t e = std::min(written.find('e'), written.size());
  const size_t point = std::min(written.find('.'), e);
  Digits digits{written.substr(0, point), point < e ? written.substr(point + 1, e - point - 1) : "",
                scientific ? std::stoi(written.substr(e + 1)) : 0};
  digits.fraction.erase(digits.fraction.find_last_not_of('0') + 1);
  return digits;
}

double roundedTo(DataType type, double value) {
  std::byte narrow[sizeof(double)];
  convertElement(DataType::FLOAT64, &value, type, narrow);
  convertElement(type, narrow, DataType::FLOAT64, &value);
  return value;
}

// The decimal with the fewest digits that rounds to `value` in `type`.
double shortestDecimal(double value, DataType type) {
  for (int precision = 0; type != DataType::FLOAT64; ++precision) {
    char buffer[32];
    double candidate = 0;
    std::from_chars(buffer,
                    std::to_chars(buffer, std::end(buffer), value, std::chars_format::scientific, precision).ptr,
                    candidate);
    if (roundedTo(type, candidate) == value) return candidate;
  }
  return value;
}

// In positional notation NumPy never replaces digits before the point by zeros.
Digits shortestDigits(double value, DataType type, bool scientific) {
  return digitsOf(!scientific && value == std::rint(value) ? value : shortestDecimal(value, type), scientific);
}

// From here on a type has too few digits for positional notation.
double positionalLimit(DataType type, double forDouble) {
  return type == DataType::FLOAT64 ? forDouble : type == DataType::FLOAT32 ? 1e6 : 1e3;
}

std::string nonFiniteText(double value) { return std::isnan(value) ? "nan" : value < 0 ? "-inf" : "inf"; }

std::string withSign(const std::string& text) { return text.starts_with('-') ? text : '+' + text; }

std::string padLeft(const std::string& text, size_t width, char fill = ' ') {
  return std::string(width - std::min(width, text.size()), fill) + text;
}

std::string exponentText(int exponent, size_t width) {
  return (exponent < 0 ? "e-" : "e+") + padLeft(std::to_string(std::abs(exponent)), width, '0');
}

bool needsScientific(const std::vector<double>& values, DataType type, bool suppress) {
  double smallest = INFINITY;
  double largest = 0;
  for (const double value : values) {
    if (!std::isfinite(value) || value == 0) continue;
    smallest = std::min(smallest, std::abs(value));
    largest = std::max(largest, std::abs(value));
  }
  return largest >= positionalLimit(type, 1e8) ||
         (!suppress && (smallest < roundedTo(type, 1e-4) || roundedTo(type, largest / smallest) > 1e3));
}

}  // namespace

std::vector<std::string> formatFloats(const std::vector<double>& values, DataType type, const PrintOptions& options,
                                      bool areImaginary) {
  const auto signedIfAsked = [=](const std::string& text) { return areImaginary ? withSign(text) : text; };
  const bool scientific = needsScientific(values, type, options.suppress);
  const auto precision = static_cast<int>(options.precision);
  std::vector<Digits> digits(values.size());
  size_t wholeWidth = 0;
  size_t fractionWidth = 0;
  size_t exponentWidth = 2;
  for (size_t i = 0; i < values.size(); ++i) {
    if (!std::isfinite(values[i])) continue;
    digits[i] = shortestDigits(values[i], type, scientific);
    if (std::ssize(digits[i].fraction) > precision) digits[i] = digitsOf(values[i], scientific, precision);
    wholeWidth = std::max(wholeWidth, signedIfAsked(digits[i].whole).size());
    fractionWidth = std::max(fractionWidth, digits[i].fraction.size());
    exponentWidth = std::max(exponentWidth, std::to_string(std::abs(digits[i].exponent)).size());
  }
  std::vector<std::string> words;
  size_t width = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    if (std::isfinite(values[i])) {
      // Scientific notation fills the common width with true digits.
      if (scientific && digits[i].fraction.size() < fractionWidth) {
        digits[i] = digitsOf(values[i], true, static_cast<int>(fractionWidth));
      }
      digits[i].fraction.resize(fractionWidth, scientific ? '0' : ' ');
      words.push_back(padLeft(signedIfAsked(digits[i].whole), wholeWidth) + '.' + digits[i].fraction +
                      (scientific ? exponentText(digits[i].exponent, exponentWidth) : ""));
    } else {
      words.push_back(signedIfAsked(nonFiniteText(values[i])));
    }
    width = std::max(width, words.back().size());
  }
  for (std::string& word : words) {
    word = padLeft(word, width);
    if (areImaginary) {
      word += ' ';
      word[word.find_last_not_of(' ') + 1] = 'j';
    }
  }
  return words;
}

std::string formatFloat(double value, DataType type) {
  if (!std::isfinite(value)) return nonFiniteText(value);
  const bool scientific = value != 0 && (std::abs(value) < 1e-4 || std::abs(value) >= positionalLimit(type, 1e16));
  const Digits digits = shortestDigits(value, type, scientific);
  if (!scientific) return digits.whole + '.' + (digits.fraction.empty() ? "0" : digits.fraction);
  return digits.whole + (digits.fraction.empty() ? "" : ".") + digits.fraction + exponentText(digits.exponent, 2);
}

std::string formatComplex(double real, double imag, DataType type) {
  const auto part = [=](double value) {
    const std::string text = formatFloat(value, type);
    return text.ends_with(".0") ? text.substr(0, text.size() - 2) : text;
  };
  return real == 0 && !std::signbit(real) ? part(imag) + 'j' : '(' + part(real) + withSign(part(imag)) + "j)";
}

}  // namespace tandem::internal
