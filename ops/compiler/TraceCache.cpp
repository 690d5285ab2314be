#include "ops/compiler/TraceCache.h"

#include <tandem/ops/compile.h>

#include <algorithm>
#include <bit>
#include <complex>

#include "array/DeviceBackend.h"
#include "array/fail.h"
#include "ops/compiler/Trace.h"
#include "ops/compiler/Tracer.h"
#include "ops/dispatch/InterceptorStack.h"
#include "ops/dispatch/Watcher.h"
#include "ops/helpers/FloatEnvironment.h"
#include "ops/schema/UnlistedOps.h"
#include "ops/transforms/threadTapes.h"

namespace tandem {
namespace internal {
namespace {

constexpr size_t kMaxNotes = 16;

Interceptor* firstInterceptor() {
  return activeInterceptors.load(std::memory_order_relaxed) != 0 ? InterceptorStack::ofThisThread().first() : nullptr;
}

// A tape, a tracer and most interceptors need to hear of the function's own ops.
bool isListenedTo() {
  for (Interceptor* next = firstInterceptor(); next != nullptr; next = InterceptorStack::after(*next)) {
    const auto* watcher = dynamic_cast<const Watcher*>(next);
    if (watcher == nullptr || (!watcher->isStopped() && watcher->needsEveryOp())) return true;
  }
  return Tracer::active() != nullptr || isRecording();
}

// Shows a replay to a profile as one op.
Arrays asOneOp(const Arrays& inputs, const std::function<Arrays()>& replay) {
  const auto op = UnlistedOps::make(
      {.name = "compiled_function",
       .inputs = {{.name = "x", .types = TND_TYPE_SET(TND_ALL_AND_COMPLEX_TYPES), .arity = Arity::ANY}},
       .anyOutputCount = true,
       .composite = [&](const Context& /*call*/) { return replay(); }});
  return op->evaluate(inputs);
}

// The tracer gave each argument's buffer another owner.
void restoreOwners(Arrays& results, const Arrays& arguments) {
  for (NDArray& result : results) {
    const auto argument = std::ranges::find(arguments, result.dataBuffer(), &NDArray::dataBuffer);
    if (argument == arguments.end() || result.isWeakScalar()) continue;
    const NDArray view(argument->dataBuffer(), result.info(), result.offset());
    result = result.isReadOnly() ? view.asReadOnly() : view;
  }
}

}  // namespace

struct TraceCache::Request {
  const Arrays& arguments;
  const detail::Form& form;
  Caller& caller;
  int device;
  /// The arguments, and any numbers that the caller derives.
  Arrays extended{};
  Trace::Places places{};
  std::string why{};
  bool overlaps = false;
  /// A trace of this signature that cannot be replayed.
  std::shared_ptr<Trace> failed{};
  /// One whose replay had to be abandoned.
  std::shared_ptr<Trace> shapeChanged{};

  const Arrays& inputs() const { return extended.empty() ? arguments : extended; }
};

TraceCache::TraceCache() : traces_(std::make_shared<Traces>()) {}
TraceCache::~TraceCache() = default;

std::shared_ptr<const TraceCache::Traces> TraceCache::traces() {
  const std::scoped_lock lock(mutex_);
  return traces_;
}

void TraceCache::replace(const Trace* old, std::shared_ptr<Trace> added) {
  // What is dropped is destroyed after the lock is released, as a binding may need a lock of its own for that.
  std::shared_ptr<const Traces> before;
  const std::scoped_lock lock(mutex_);
  before = traces_;
  auto changed = std::make_shared<Traces>(*before);
  std::erase_if(*changed, [&](const auto& trace) { return trace.get() == old; });
  if (added != nullptr) {
    if (changed->size() >= kMaxTraces)
      changed->erase(std::ranges::min_element(*changed, {}, [](const auto& trace) { return trace->lastCall.load(); }));
    changed->insert(changed->begin(), std::move(added));
  }
  traces_ = std::move(changed);
}

void TraceCache::note(const std::string& line) {
  const std::scoped_lock lock(mutex_);
  if (!notes_.empty() && notes_.back() == line) return;
  if (notes_.size() == kMaxNotes) notes_.pop_front();
  notes_.push_back(line);
}

bool TraceCache::serves(const std::shared_ptr<Trace>& trace, Request& request) {
  if (!trace->hasSignature(request.arguments, request.form, request.device, nullptr)) return false;
  if (!trace->obstacle().empty()) {
    request.failed = trace;
    return false;
  }
  std::string why;
  request.extended.clear();
  Verdict verdict = request.caller.judge(trace->attachment, request.extended, why);
  if (verdict == Verdict::SERVES) verdict = trace->findExternals(request.arguments, request.places, &why);
  if (verdict != Verdict::STALE && verdict != Verdict::DIFFERS && !trace->suitsNumbers(request.inputs(), &why))
    verdict = Verdict::DIFFERS;
  if (verdict == Verdict::STALE) replace(trace.get(), nullptr);
  if (request.why.empty() || verdict == Verdict::OVERLAPS) request.why = std::move(why);
  request.overlaps |= verdict == Verdict::OVERLAPS;
  return verdict == Verdict::SERVES;
}

Arrays TraceCache::replay(Trace& trace, Request& request) {
  Arrays results;
  const auto run = [&] {
    const FloatEnvironment environment;
    return trace.replay(request.inputs(), request.places);
  };
  request.caller.whileReplaying(
      trace.work(), [&] { results = firstInterceptor() == nullptr ? run() : asOneOp(request.inputs(), run); });
  ++replayed_;
  return results;
}

Arrays TraceCache::call(const Arrays& arguments, const detail::Form& form, Caller& caller) {
  const uint64_t number = ++calls_;
  const LaunchContext context = LaunchContext::current();
  if (isListenedTo() || isCapturing(context)) return caller.run(arguments, nullptr);
  Request request{arguments, form, caller, context.device()};
  const std::shared_ptr<const Traces> known = traces();
  for (const std::shared_ptr<Trace>& trace : *known) {
    if (!serves(trace, request)) continue;
    trace->lastCall.store(number, std::memory_order_relaxed);
    try {
      return replay(*trace, request);
    } catch (const ShapeChanged& changed) {
      request.why = "the shape of the result of " + changed.op + " depends on values, and has changed";
      request.shapeChanged = trace;
      break;
    }
  }
  if (request.overlaps) {
    note("ran eagerly, as " + request.why);
    return caller.run(arguments, nullptr);
  }
  // What kept a trace from being replayed may pass, as a first call's setting up does. So it is tried now and then.
  if (request.failed != nullptr) {
    request.failed->lastCall = number;
    if (!std::has_single_bit(static_cast<uint64_t>(++request.failed->calls))) return caller.run(arguments, nullptr);
    request.why = request.failed->obstacle();
  }
  if (request.why.empty() && !known->empty())
    known->front()->hasSignature(arguments, form, request.device, &request.why);
  if (!request.why.empty()) note("traced again, as " + request.why);
  return traceAnew(request);
}

Arrays TraceCache::traceAnew(Request& request) {
  Arrays results;
  Graph graph;
  {
    Tracer tracer(Tracer::Level::LAUNCHES, "compile");
    Arrays given;
    given.reserve(request.arguments.size());
    for (const NDArray& argument : request.arguments) given.push_back(tracer.addInput(argument));
    results = request.caller.run(given, &tracer);
    given.clear();
    // A collection takes long, so a function that keeps arrays each time is not given one each time.
    if (request.failed == nullptr && tracer.hasEscapes(results)) request.caller.collectGarbage();
    if (tracer.hasEscapes(results)) tracer.forbidReplay("it keeps an array after it has returned");
    graph = tracer.finish(results);
  }
  ++traced_;
  restoreOwners(results, request.arguments);
  const auto trace = std::make_shared<Trace>(std::move(graph), request.arguments, request.form, request.device);
  trace->attachment = request.caller.attachment();
  trace->lastCall = calls_.load();
  const std::shared_ptr<Trace>& old = request.shapeChanged != nullptr ? request.shapeChanged : request.failed;
  std::string why;
  if (trace->obstacle().empty() && trace->findExternals(request.arguments, request.places, &why) != Verdict::SERVES)
    trace->forbidReplay(why);
  if (old != nullptr) {
    trace->calls = old->calls.load();
    trace->changesShape = request.shapeChanged != nullptr || old->changesShape;
    if (request.shapeChanged != nullptr && old->changesShape) trace->forbidReplay(request.why);
  }
  replace(old.get(), trace);
  return results;
}

std::string TraceCache::explain() {
  const uint64_t calls = calls_;
  std::string lines =
      text(calls, calls == 1 ? " call: " : " calls: ", traced_.load(), " traced, ", replayed_.load(), " replayed\n");
  const Untraced untraced;
  const std::shared_ptr<const Traces> known = traces();
  for (const std::shared_ptr<Trace>& trace : *known) lines += "trace of " + trace->describe();
  const std::scoped_lock lock(mutex_);
  for (const std::string& line : notes_) lines += line + '\n';
  return lines;
}

}  // namespace internal

namespace detail {

CompiledFunction::CompiledFunction() : cache_(std::make_shared<internal::TraceCache>()) {}

Arrays CompiledFunction::call(const Arrays& arguments, Form& form, const Body& body) const {
  struct Caller final : internal::TraceCache::Caller {
    explicit Caller(const Body& function) : body(function) {}

    Arrays run(const Arrays& given, internal::Tracer* /*tracer*/) override { return body(given, resultForm); }
    std::shared_ptr<const void> attachment() override { return std::make_shared<Form>(resultForm); }
    internal::Verdict judge(const std::shared_ptr<const void>& kept, Arrays& /*inputs*/,
                            std::string& /*why*/) override {
      resultForm = *static_cast<const Form*>(kept.get());
      return internal::Verdict::SERVES;
    }

    const Body& body;
    Form resultForm;
  } caller(body);
  Arrays results = cache_->call(arguments, form, caller);
  form = std::move(caller.resultForm);
  return results;
}

std::string CompiledFunction::explain() const { return cache_->explain(); }

}  // namespace detail
}  // namespace tandem
