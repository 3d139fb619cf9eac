"""The exercises on offer. Every version stays stored, so old reports keep their words."""
