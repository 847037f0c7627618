package gate

// Occupy counts n calls of a tenant's as under way, so that a test needs no thousands of connections.
func (g *Gate) Occupy(backend, tenant string, n int) {
	for range n {
		g.calls.enter(line{backend, tenant}, true)
	}
}
