package golden

func trialNames() []string { return nil }
