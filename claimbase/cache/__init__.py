"""Finished work that later runs use again, and the keys that say when they may."""
