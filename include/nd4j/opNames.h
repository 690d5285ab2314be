// The ops of the dialect for libnd4j's users, without their prefix "nd4j." and without their synonyms.
#pragma once

// clang-format off
#define TND_ND4J_OPS(F) \
  F(absolute_difference_loss) F(absolute_difference_loss_grad) F(ada_delta_updater) F(ada_grad_updater) \
  F(ada_max_updater) F(adam_updater) F(add) F(add_bp) F(ams_grad_updater) F(apply_sgd) F(argamax) F(argamin) \
  F(argmax) F(argmin) F(assign) F(assign_bp) F(avgpool2d) F(avgpool2d_bp) F(avgpool3dnew) F(avgpool3dnew_bp) F(axpy) \
  F(batch_to_space) F(batch_to_space_nd) F(batchnorm) F(batchnorm_bp) F(betainc) F(biasadd) F(biasadd_bp) \
  F(bincount) F(bitcast) F(bits_hamming_distance) F(bitwise_and) F(bitwise_or) F(bitwise_xor) F(boolean_and) \
  F(boolean_not) F(boolean_or) F(boolean_xor) F(broadcast_dynamic_shape) F(broadcast_to) F(cast) F(cholesky) \
  F(choose) F(clip_by_global_norm) F(clipbyavgnorm) F(clipbyavgnorm_bp) F(clipbynorm) F(clipbynorm_bp) \
  F(clipbyvalue) F(col2im) F(compare_and_bitpack) F(concat) F(concat_bp) F(confusion_matrix) F(conv1d) F(conv1d_bp) \
  F(conv2d) F(conv2d_bp) F(conv2d_input_bp) F(conv3dnew) F(conv3dnew_bp) F(cosine_distance_loss) \
  F(cosine_distance_loss_grad) F(create) F(crelu) F(crelu_bp) F(cross) F(cube) F(cube_bp) F(cumprod) F(cumprod_bp) \
  F(cumsum) F(cumsum_bp) F(cyclic_rshift_bits) F(cyclic_shift_bits) F(deconv2d) F(deconv2d_bp) F(deconv2d_tf) \
  F(deconv3d) F(deconv3d_bp) F(depth_to_space) F(depthwise_conv2d) F(depthwise_conv2d_bp) F(diag) F(diag_part) \
  F(digamma) F(dilation2d) F(divide) F(divide_bp) F(divide_no_nan) F(dot_product_attention) \
  F(dot_product_attention_bp) F(dropout) F(dropout_bp) F(dynamic_bidirectional_rnn) F(dynamic_partition) \
  F(dynamic_partition_bp) F(dynamic_rnn) F(dynamic_stitch) F(elu) F(elu_bp) F(embedding_lookup) F(equals) \
  F(evaluate_reduction_shape) F(expand_dims) F(extract_image_patches) F(eye) F(fake_quant_with_min_max_vars) \
  F(fake_quant_with_min_max_vars_per_channel) F(fill) F(fill_as) F(flatten) F(flatten_2d) F(Floor) F(floordiv) \
  F(floordiv_bp) F(floormod) F(floormod_bp) F(fused_batch_norm) F(gather) F(gather_nd) F(greater) F(greater_equal) \
  F(gru) F(gru_bp) F(gruCell) F(hardsigmoid) F(hardsigmoid_bp) F(hardtanh) F(hardtanh_bp) F(hinge_loss) \
  F(hinge_loss_grad) F(histogram) F(histogram_fixed_width) F(huber_loss) F(huber_loss_grad) F(identity) \
  F(identity_bp) F(identity_n) F(igamma) F(igammac) F(im2col) F(im2col_bp) F(in_top_k) F(invert_permutation) \
  F(is_non_decreasing) F(is_strictly_increasing) F(ismax) F(l2_loss) F(layer_norm) F(layer_norm_bp) F(less) \
  F(less_equal) F(lgamma) F(lin_space) F(listdiff) F(Log1p) F(log_loss) F(log_loss_grad) F(log_matrix_determinant) \
  F(log_poisson_loss) F(log_poisson_loss_grad) F(log_softmax) F(log_softmax_bp) F(logdet) F(lrelu) F(lrelu_bp) \
  F(lrn) F(lrn_bp) F(lstm) F(lstmBlock) F(lstmBlockCell) F(lstmCell) F(lstmLayer) F(lstmLayer_bp) F(lstmLayerCell) \
  F(lstmLayerCellBp) F(lstsq) F(lu) F(matmul) F(matmul_bp) F(matrix_band_part) F(matrix_determinant) F(matrix_diag) \
  F(matrix_diag_part) F(matrix_inverse) F(matrix_set_diag) F(max_pool_with_argmax) F(maximum) F(maximum_bp) \
  F(maxpool2d) F(maxpool2d_bp) F(maxpool3dnew) F(maxpool3dnew_bp) F(mean_pairwssqerr_loss) \
  F(mean_pairwssqerr_loss_grad) F(mean_sqerr_loss) F(mean_sqerr_loss_grad) F(mergeadd) F(mergeadd_bp) F(mergeavg) \
  F(mergeavg_bp) F(mergemax) F(mergemax_bp) F(mergemaxindex) F(meshgrid) F(minimum) F(minimum_bp) F(mirror_pad) \
  F(mod) F(mod_bp) F(moments) F(multi_head_dot_product_attention) F(multi_head_dot_product_attention_bp) F(multiply) \
  F(multiply_bp) F(nadam_updater) F(nesterovs_updater) F(normalize_moments) F(not_equals) F(nth_element) F(onehot) \
  F(ones_as) F(order) F(pad) F(parallel_stack) F(percentile) F(permute) F(pnormpool2d) F(pnormpool2d_bp) \
  F(pointwise_conv2d) F(polygamma) F(Pow) F(Pow_bp) F(prelu) F(prelu_bp) F(qr) F(range) F(rank) F(rationaltanh) \
  F(rationaltanh_bp) F(realdiv) F(realdiv_bp) F(rectifiedtanh) F(rectifiedtanh_bp) F(reduce_dot_bp) \
  F(reduce_logsumexp) F(reduce_max) F(reduce_max_bp) F(reduce_mean) F(reduce_mean_bp) F(reduce_min) F(reduce_min_bp) \
  F(reduce_norm1) F(reduce_norm1_bp) F(reduce_norm2) F(reduce_norm2_bp) F(reduce_norm_max) F(reduce_norm_max_bp) \
  F(reduce_prod) F(reduce_prod_bp) F(reduce_sqnorm) F(reduce_sqnorm_bp) F(reduce_stdev) F(reduce_stdev_bp) \
  F(reduce_sum) F(reduce_sum_bp) F(reduce_variance) F(reduce_variance_bp) F(relu) F(relu6) F(relu6_bp) F(relu_bp) \
  F(relu_layer) F(repeat) F(reshape) F(reshapeas) F(reverse) F(reverse_bp) F(reverse_sequence) F(reversedivide) \
  F(reversedivide_bp) F(reversemod) F(reversemod_bp) F(reversesubtract) F(reversesubtract_bp) F(rint) \
  F(rms_prop_updater) F(roll) F(rshift_bits) F(scatter_add) F(scatter_div) F(scatter_max) F(scatter_min) \
  F(scatter_mul) F(scatter_nd) F(scatter_nd_add) F(scatter_nd_sub) F(scatter_nd_update) F(scatter_sub) \
  F(scatter_upd) F(sconv2d) F(sconv2d_bp) F(segment_max) F(segment_max_bp) F(segment_mean) F(segment_mean_bp) \
  F(segment_min) F(segment_min_bp) F(segment_prod) F(segment_prod_bp) F(segment_sum) F(segment_sum_bp) F(select) \
  F(selu) F(selu_bp) F(sequence_mask) F(sgd_updater) F(shape_of) F(shapes_of) F(shift_bits) \
  F(sigm_cross_entropy_loss) F(sigm_cross_entropy_loss_grad) F(sigmoid) F(sigmoid_bp) F(size) F(size_at) F(slice) \
  F(slice_bp) F(softmax) F(softmax_bp) F(softmax_cross_entropy_loss) F(softmax_cross_entropy_loss_grad) \
  F(softmax_cross_entropy_loss_with_logits) F(softmax_cross_entropy_loss_with_logits_grad) F(softplus) \
  F(softplus_bp) F(softsign) F(softsign_bp) F(solve) F(space_to_batch) F(space_to_batch_nd) F(space_to_depth) \
  F(sparse_softmax_cross_entropy_loss_with_logits) F(sparse_softmax_cross_entropy_loss_with_logits_grad) F(split) \
  F(split_v) F(square) F(squaredsubtract) F(squaredsubtract_bp) F(squeeze) F(sru) F(sru_bi) F(sruCell) F(stack) \
  F(standardize) F(standardize_bp) F(static_bidirectional_rnn) F(static_rnn) F(stop_gradient) F(strided_slice) \
  F(strided_slice_bp) F(subtract) F(subtract_bp) F(sufficient_statistics) F(svd) F(tanh) F(tanh_bp) F(tensormmul) \
  F(tensormmul_bp) F(tf_atan2) F(thresholdedrelu) F(thresholdedrelu_bp) F(tile) F(tile_bp) F(tile_to_shape) \
  F(tile_to_shape_bp) F(to_double) F(to_float16) F(to_float32) F(to_int32) F(to_int64) F(to_uint32) F(to_uint64) \
  F(toggle_bits) F(top_k) F(trace) F(transpose) F(tri) F(triangular_solve) F(triu) F(triu_bp) F(truncatediv) \
  F(unique) F(unique_with_counts) F(unsorted_segment_max) F(unsorted_segment_max_bp) F(unsorted_segment_mean) \
  F(unsorted_segment_mean_bp) F(unsorted_segment_min) F(unsorted_segment_min_bp) F(unsorted_segment_prod) \
  F(unsorted_segment_prod_bp) F(unsorted_segment_sqrt_n) F(unsorted_segment_sqrt_n_bp) F(unsorted_segment_sum) \
  F(unsorted_segment_sum_bp) F(unstack) F(upsampling2d) F(upsampling2d_bp) F(upsampling3d) F(upsampling3d_bp) \
  F(weighted_cross_entropy_with_logits) F(Where) F(where_np) F(xw_plus_b) F(xw_plus_b_bp) F(zero_fraction) \
  F(zeros_as) F(zeta)
// clang-format on
