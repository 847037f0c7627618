advice.wait: "Ne dites pas que c’est fait et ne rappelez pas l’outil : la demande suit son cours toute seule."
advice.unknown: "Ne dites ni qu’elle a réussi, ni qu’elle a échoué."
advice.stop: "Arrêtez-vous et ne la proposez pas de nouveau."
