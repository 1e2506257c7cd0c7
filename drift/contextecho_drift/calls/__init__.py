"""Making calls and having replies judged: within the user's caps, and paying for none twice."""
