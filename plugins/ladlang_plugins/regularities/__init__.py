"""regularities"""
