/**
 * Tandem's N-dimensional arrays, on the CPU and on CUDA devices. Start with {@link org.tandemnd.NDArray} and
 * {@link org.tandemnd.Ops}. Every failure is a {@link org.tandemnd.TandemException}. No parameter or result is null
 * unless it is marked {@code Nullable}.
 */
@NullMarked package org.tandemnd;

import org.jspecify.annotations.NullMarked;
