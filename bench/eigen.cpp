// Each piece of work as Eigen expressions, with its rows split over OpenMP's threads.
#include <omp.h>

#include <Eigen/Core>
#include <unsupported/Eigen/SpecialFunctions>
#include <vector>

#include "bench/native.h"

namespace bench {
namespace {

template <class T>
using Matrix = Eigen::Array<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
template <class T>
using Row = Eigen::Array<T, 1, Eigen::Dynamic>;

// One thread's share of the first axis of the arrays.
template <class T>
struct Share {
  const std::vector<Array>& arrays;
  int64_t first;
  int64_t rows;

  template <class U = T>
  U* data(int i) const {
    return static_cast<U*>(arrays[i].data);
  }
  int64_t width(int i) const { return arrays[i].length() / arrays[i].extents[0]; }
  auto matrix(int i) const { return Eigen::Map<Matrix<T>>(data(i) + first * width(i), rows, width(i)); }
  auto transposed(int i) const {
    return Eigen::Map<Matrix<T>>(data(i), width(i), width(i)).transpose().middleRows(first, rows);
  }
  auto whole(int i) const { return Eigen::Map<Row<T>>(data(i), arrays[i].length()); }
  auto column(int i) const { return Eigen::Map<Eigen::ArrayX<T>>(data(i) + first, rows); }
  template <class U = T>
  auto flat(int i) const {
    return Eigen::Map<Row<U>>(data<U>(i) + first * width(i), rows * width(i));
  }

  // Adds this thread's part to output i, which `split` has cleared.
  void addTo(int i, const Row<T>& part) const {
#pragma omp critical
    whole(i) += part;
  }

  template <class Expression>
  void addColumnSums(int i, const Expression& values) const {
    Row<T> sums = Row<T>::Zero(values.cols());
    for (int64_t row = 0; row < rows; ++row) sums += values.row(row);
    addTo(i, sums);
  }
};

template <class T, class Body>
Job split(Arrays given, int leader, bool clearsLast, Body body) {
  return [arrays = std::vector(given.begin(), given.end()), leader, clearsLast, body] {
    const int64_t rows = arrays[leader].extents[0];
    if (clearsLast) Share<T>{arrays, 0, 0}.whole(static_cast<int>(arrays.size()) - 1).setZero();
#pragma omp parallel
    {
      const int64_t first = rows * omp_get_thread_num() / omp_get_num_threads();
      body(Share<T>{arrays, first, rows * (omp_get_thread_num() + 1) / omp_get_num_threads() - first});
    }
  };
}

// The arrays are x, y, dOut, dx and dy.
template <class T>
Job multiplyBp(Arrays arrays) {
  using S = const Share<T>&;
  const Array& y = arrays[1];
  if (y.rank == 4) {
    return split<T>(arrays, 2, true, [channels = y.length()](S s) {
      Row<T> sums = Row<T>::Zero(channels);
      const int64_t area = s.width(0) / channels;
      for (int64_t i = 0; i < s.rows * channels; ++i) {
        s.flat(3).segment(i * area, area) = s.flat(2).segment(i * area, area) * s.whole(1)[i % channels];
      }
      for (int64_t i = 0; i < s.rows * channels; ++i)
        sums[i % channels] += (s.flat(2) * s.flat(0)).segment(i * area, area).sum();
      s.addTo(4, sums);
    });
  }
  if (arrays[0].extents[1] == 1) {
    return split<T>(arrays, 2, true, [](S s) {
      s.column(3) = (s.matrix(2).rowwise() * s.whole(1)).rowwise().sum();
      s.addColumnSums(4, s.matrix(2).colwise() * s.column(0));
    });
  }
  if (y.rank == 1) {
    return split<T>(arrays, 2, true, [](S s) {
      s.matrix(3) = s.matrix(2).rowwise() * s.whole(1);
      s.addColumnSums(4, s.matrix(2) * s.matrix(0));
    });
  }
  if (y.extents[1] == 1) {
    return split<T>(arrays, 2, false, [](S s) {
      for (int64_t row = 0; row < s.rows; ++row) s.matrix(3).row(row) = s.matrix(2).row(row) * s.column(1)[row];
      s.column(4) = (s.matrix(2) * s.matrix(0)).rowwise().sum();
    });
  }
  return split<T>(arrays, 2, false, [](S s) {
    s.flat(3) = s.flat(2) * s.flat(1);
    s.flat(4) = s.flat(2) * s.flat(0);
  });
}

template <class T>
Job jobOf(std::string_view work, Arrays arrays) {
  using S = const Share<T>&;
  const auto job = [&](auto body) { return split<T>(arrays, 0, false, body); };
  if (work == "sqrt") return job([](S s) { s.flat(1) = s.flat(0).sqrt(); });
  if (work == "log") return job([](S s) { s.flat(1) = s.flat(0).log(); });
  if (work == "exp") return job([](S s) { s.flat(1) = s.flat(0).exp(); });
  if (work == "abs") return job([](S s) { s.flat(1) = s.flat(0).abs(); });
  if (work == "ceil") return job([](S s) { s.flat(1) = s.flat(0).ceil(); });
  if (work == "floor") return job([](S s) { s.flat(1) = s.flat(0).floor(); });
  if (work == "round") return job([](S s) { s.flat(1) = s.flat(0).round(); });
  if (work == "lgamma") return job([](S s) { s.flat(1) = s.flat(0).lgamma(); });
  if (work == "digamma") return job([](S s) { s.flat(1) = s.flat(0).digamma(); });
  if (work == "digamma_bp") {
    return job([](S s) { s.flat(2) = s.flat(1) * Eigen::polygamma(Row<T>::Ones(s.flat(0).size()), s.flat(0)); });
  }
  if (work == "logspace") {
    return job([](S s) {
      const double step = (kLogspaceStop - kLogspaceStart) / static_cast<double>(s.arrays[0].length() - 1);
      const auto at = [&](int64_t i) { return static_cast<T>(kLogspaceStart + step * static_cast<double>(i)); };
      s.flat(0) = Eigen::pow(T{10}, Row<T>::LinSpaced(s.rows, at(s.first), at(s.first + s.rows - 1)));
    });
  }
  if (work == "add" && arrays[1].rank == 1) return job([](S s) { s.matrix(2) = s.matrix(0).rowwise() + s.whole(1); });
  if (work == "add") return job([](S s) { s.matrix(2) = s.matrix(0) + s.transposed(1); });
  if (work == "copy" && arrays[1].itemSize == 2) {
    return job([](S s) { s.template flat<Eigen::half>(1) = s.flat(0).template cast<Eigen::half>(); });
  }
  if (work == "copy") return job([](S s) { s.matrix(1) = s.transposed(0); });
  if (work == "argmax") {
    return job([](S s) {
      for (int64_t row = 0; row < s.rows; ++row)
        s.matrix(0).row(row).maxCoeff(s.template data<int64_t>(1) + s.first + row);
    });
  }
  if (work == "softmax") {
    return job([](S s) {
      for (int64_t row = 0; row < s.rows; ++row) {
        s.matrix(1).row(row) = (s.matrix(0).row(row) - s.matrix(0).row(row).maxCoeff()).exp();
        s.matrix(1).row(row) *= 1 / s.matrix(1).row(row).sum();
      }
    });
  }
  if (work == "sum_rows") return job([](S s) { s.column(1) = s.matrix(0).rowwise().sum(); });
  if (work == "sum_columns") return split<T>(arrays, 0, true, [](S s) { s.addColumnSums(1, s.matrix(0)); });
  if (work == "sum") return split<T>(arrays, 0, true, [](S s) { s.addTo(1, Row<T>::Constant(1, s.flat(0).sum())); });
  return multiplyBp<T>(arrays);
}

}  // namespace
}  // namespace bench

bench::Job* bench_eigen(const char* work, const bench::Array* arrays, int64_t count) {
  return new bench::Job(
      (arrays[0].itemSize == 4 ? bench::jobOf<float> : bench::jobOf<double>)(work, bench::Arrays(arrays, count)));
}
