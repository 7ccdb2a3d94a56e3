"""The Poisson bracket (chapter 3), on the state z = (q, p):

{F, G} = F_q·G_p − F_p·G_q = F_z X_G          X_G = (G_p, −G_q)
"""

from compliant_control.theory.symbolic import Formula, Function, Symbolic, ca, symbols, trace


def fields(gradients: Symbolic) -> Symbolic:
    """The vector fields X_G as columns (3.8), of gradients G_z as rows."""
    n = gradients.shape[1] // 2
    return ca.vertcat(gradients[:, n:].T, -gradients[:, :n].T)


def poisson(f_z: Symbolic, g_z: Symbolic) -> Symbolic:
    """The matrix [{Fⁱ, Gʲ}], of gradients as rows."""
    return f_z @ fields(g_z)


def bracket(f: Function, g: Function, size: int) -> Formula:
    """{f, g} for `size` joints. It is a function of (q, p) like f and g, so brackets nest.

    It gives a number for two numbers, a vector for a number and a list, a matrix for two lists.
    """
    q = symbols("q", size)
    p = symbols("p", size)
    f_z, g_z = (ca.jacobian(trace(h, "A bracket's term", q, p), ca.vertcat(q, p)) for h in (f, g))
    value = poisson(f_z, g_z)
    return Formula([q, p], value, axes=sum(length > 1 for length in value.shape))


def vector_field(hamiltonian: Function, size: int) -> Formula:
    """X_H = (q̇, ṗ) as a function of (q, p): Hamilton's equations (3.9)."""
    return bracket(lambda q, p: [q, p], hamiltonian, size)
