// Package simulation has only tests. They run the real gate and store through random histories, and judge what the
// backend saw with a model that shares no code with the gate.
//
// Each request is a coroutine that pauses around every commit and every call to the backend. One seeded source chooses
// which goes on, what fails and when time passes, so a seed replays its history exactly.
package simulation
