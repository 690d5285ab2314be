/** Tandem on Apache Spark. Start at {@link org.tandemnd.spark.DistributedArray}. */
@NullMarked package org.tandemnd.spark;

import org.jspecify.annotations.NullMarked;
