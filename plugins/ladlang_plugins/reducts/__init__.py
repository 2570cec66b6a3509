"""reducts"""
