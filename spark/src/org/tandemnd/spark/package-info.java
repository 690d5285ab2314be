/** Tandem on Apache Spark. Start at {@link org.tandemnd.spark.DistributedArray}. */
package org.tandemnd.spark;
