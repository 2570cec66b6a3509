"""Engines that several plugins share."""
