//! Batches, flows, recording and the corpus.
