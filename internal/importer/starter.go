package importer

import _ "embed" // the starter's files

// The starter: a small catalogue, and a golden set that reaches every rule of it.
var (
	//go:embed starter/aval.yaml
	StarterCatalog []byte
	//go:embed starter/golden.yaml
	StarterGolden []byte
)
