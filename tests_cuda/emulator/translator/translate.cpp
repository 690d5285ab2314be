#include "tests_cuda/emulator/translator/translate.h"

#include <algorithm>
#include <cctype>
#include <vector>

namespace tandem::emulator {
namespace {

// A word, a literal or one character of punctuation.
struct Token {
  // The white space and the preprocessor's lines before it.
  std::string_view gap;
  std::string text;
  bool isInSystemHeader;
};

bool isInWord(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || static_cast<unsigned char>(c) > 127;
}

size_t endOfToken(std::string_view source, size_t start) {
  size_t end = start;
  const bool isNumber = std::isdigit(static_cast<unsigned char>(source[start])) != 0;
  while (end < source.size() && (isInWord(source[end]) || (isNumber && source[end] == '\''))) ++end;
  if (end == source.size() || (source[end] != '"' && source[end] != '\'')) return std::max(end, start + 1);
  if (source[end] == '"' && end > start && source[end - 1] == 'R') {
    const std::string closing = ')' + std::string(source.substr(end + 1, source.find('(', end) - end - 1)) + '"';
    return std::min(source.find(closing, end), source.size() - closing.size()) + closing.size();
  }
  const char quote = source[end++];
  while (end < source.size() && source[end] != quote) end += source[end] == '\\' ? 2 : 1;
  return std::min(end + 1, source.size());
}

// The last token is empty.
std::vector<Token> tokensOf(std::string_view source) {
  std::vector<Token> tokens;
  bool isInSystemHeader = false;
  for (size_t gap = 0, at = 0;;) {
    if (at == source.size()) {
      tokens.push_back({source.substr(gap), "", true});
      return tokens;
    }
    if (source[at] == '#') {
      // A line marker is `# LINE "FILE" FLAGS`, and the flag 3 means a system header.
      const std::string_view line = source.substr(at, source.find('\n', at) - at);
      if (line.starts_with("# ")) isInSystemHeader = line.find('3', line.rfind('"')) != std::string_view::npos;
      at += line.size();
    } else if (std::isspace(static_cast<unsigned char>(source[at])) != 0) {
      ++at;
    } else {
      const size_t end = endOfToken(source, at);
      tokens.push_back({source.substr(gap, at - gap), std::string(source.substr(at, end - at)), isInSystemHeader});
      gap = at = end;
    }
  }
}

class Translator {
 public:
  explicit Translator(std::string_view source) : tokens_(tokensOf(source)) {}

  std::string run() {
    for (int at = 0; at < std::ssize(tokens_); ++at) {
      if (spells(at, "<<<") && !is(at - 1, "operator")) translateLaunch(at);
      if (is(at, "__shared__")) translateShared(at);
      if ((is(at, "asm") || is(at, "__asm__")) && !tokens_[at].isInSystemHeader) {
        tokens_[at].text.insert(0, R"(static_assert(false, "the emulator cannot run inline PTX: put it under )"
                                   R"(#ifdef __CUDA_ARCH__, with plain C++ in the other branch"); )");
      }
    }
    std::string result;
    for (const Token& token : tokens_) result.append(token.gap).append(token.text);
    return result;
  }

 private:
  bool isToken(int at) const { return at >= 0 && at < std::ssize(tokens_) - 1; }
  bool is(int at, std::string_view text) const { return isToken(at) && tokens_[at].text == text; }
  bool isOneOf(int at, std::string_view marks) const {
    return isToken(at) && tokens_[at].text.size() == 1 && marks.find(tokens_[at].text[0]) != std::string_view::npos;
  }
  bool isName(int at) const {
    return isToken(at) && isInWord(tokens_[at].text[0]) && !is(at, "return") && !is(at, "else") && !is(at, "do");
  }

  bool spells(int at, std::string_view marks) const {
    return std::ranges::all_of(marks, [&](const char& mark) { return is(at++, {&mark, 1}); });
  }

  // Returns the bracket that pairs with the one at `at`, searching forwards (1) or backwards (-1). Angles count only
  // for an angle.
  int partnerOf(int at, int step) const {
    const bool isAngle = isOneOf(at, "<>");
    for (at += step; isToken(at) && !isOneOf(at, step > 0 ? ")]}" : isAngle ? "<" : "([{"); at += step) {
      if (isOneOf(at, step > 0 ? "([{" : isAngle ? ")]}>" : ")]}")) at = partnerOf(at, step);
    }
    return at;
  }

  // The kernel is a qualified name with any template arguments, a member, an element, or an expression in parentheses.
  int startOfKernel(int end) const {
    if (is(end - 1, ")")) return partnerOf(end - 1, -1);
    for (int at = end;;) {
      while (isOneOf(at - 1, ">]")) at = partnerOf(at - 1, -1);
      if (!isName(at - 1)) return at;
      at -= is(at - 2, "template") ? 2 : 1;
      const int joint = is(at - 1, ".") ? 1 : spells(at - 2, "::") || spells(at - 2, "->") ? 2 : 0;
      if (joint == 0) return at;
      at -= joint;
    }
  }

  // What does not look like a launch is left for the compiler to report.
  void translateLaunch(int opening) {
    int closing = opening + 3;
    for (; isToken(closing) && !spells(closing, ">>>(") && !is(closing, ";"); ++closing) {
      if (isOneOf(closing, "([{")) closing = partnerOf(closing, 1);
    }
    const int start = startOfKernel(opening);
    if (!spells(closing, ">>>(") || start < 0 || start == opening) return;
    std::string kernel;
    for (int at = start; at < opening; ++at)
      kernel.append(at > start && !tokens_[at].gap.empty() ? " " : "").append(tokens_[at].text);
    for (int at = start; at < opening + 3; ++at) tokens_[at].text.clear();
    tokens_[start].text = " ::emulated_detail::launchOf(R\"tnd(" + kernel +
                          ")tnd\", [&](auto tndProber) -> decltype(tndProber.launchOf(" + kernel +
                          ")) { return nullptr; }, [=](auto&... tndArguments) { " + kernel + "(tndArguments...); }, ";
    tokens_[closing].text = ')';
    tokens_[closing + 1].text.clear();
    tokens_[closing + 2].text.clear();
  }

  // One block runs at a time, so a static variable serves as its shared memory.
  void translateShared(int keyword) {
    int first = keyword;
    while (isToken(first - 1) && !isOneOf(first - 1, ";{}")) --first;
    int end = keyword;
    // The names of the variables are outside all brackets.
    std::vector<int> names;
    for (int angles = 0; isToken(end) && !is(end, ";"); ++end) {
      angles += is(end, "<") ? 1 : is(end, ">") ? -1 : 0;
      if (angles == 0 && isName(end) && isOneOf(end + 1, "[,;")) names.push_back(end);
      if (isOneOf(end, "([{")) end = partnerOf(end, 1);
    }
    if (!isToken(end)) return;
    bool isDynamic = false;
    for (int at = first; at < end; ++at) {
      isDynamic |= is(at, "extern");
      if (is(at, "extern") || is(at, "static") || at == keyword) tokens_[at].text.clear();
    }
    // An alignas must come before the other specifiers.
    tokens_[is(keyword + 1, "alignas") ? partnerOf(keyword + 2, 1) : keyword].text += " static ";
    std::string notices;
    for (const int name : names) {
      std::string& text = tokens_[name].text;
      if (isDynamic) {
        text = std::string("(&").append(text).append(")");
        tokens_[end - 1].text += " = ::emulated_detail::DynamicShared()";
      } else {
        notices.append("; [[maybe_unused]] const bool tndShared").append(std::to_string(name));
        notices.append(" = ::emulated::declareShared(&").append(text).append(", sizeof ").append(text).append(")");
      }
    }
    tokens_[end - 1].text += notices;
  }

  std::vector<Token> tokens_;
};

}  // namespace

std::string translate(std::string_view source) { return Translator(source).run(); }

}  // namespace tandem::emulator
