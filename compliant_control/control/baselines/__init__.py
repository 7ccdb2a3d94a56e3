"""The laws that ours is compared with. Each gives F, the force on the tool along the normal n.

f, f*   the pressing force, filtered, and its target      e = f − f*
δ, v    the tool's height over where it touched, and its speed along n
m       the arm's mass as felt along n
"""
