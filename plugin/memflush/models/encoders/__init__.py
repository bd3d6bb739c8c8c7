"""Models that read text and do not write it: embedders and rerankers."""
