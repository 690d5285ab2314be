// The plug-in that the C and Java tests load. With CLASHING, two of its ops have the same name.
#include <tandem/ops/helper.h>

#include <cstdlib>
#include <string>

using namespace tandem;

namespace {

void sameShape(Context& call) { call.declareOutput(call.input(0).shape(), DataType::FLOAT64); }

// Adds the bytes of its sArgs to x, and throws what they ask for.
void addLength(const Context& call) {
  double length = 0;
  for (const std::string& text : call.sArgs()) {
    if (text == "throw an int") throw 7;
    if (text == "run out of memory") throw std::bad_alloc();
    length += static_cast<double>(text.size());
  }
  for (int64_t i = 0; i < call.input(0).lengthOf(); ++i) call.output(0).p(i, call.input(0).e<double>(i) + length);
}

OpDeclaration addLengthAs(const char* name) {
  return {.name = name,
          .doc = "Adds \"lengths\".",
          .inputs = {{"x"}},
          .sArgs = {{.name = "texts", .arity = Arity::ANY}},
          .shape = sameShape,
          .cpu = addLength};
}

#ifdef _GLIBCXX_DEBUG
// This build must be refused before any of its code runs.
[[gnu::constructor]] void abortOnLoading() { std::abort(); }
#endif

}  // namespace

TND_PLUGIN(ops) {
#ifdef CLASHING
  ops = {addLengthAs("test_before_clash"), addLengthAs("test_twice"), addLengthAs("test_twice")};
#else
  ops = {addLengthAs("test_add_length"), addLengthAs("asinh")};
#endif
}
