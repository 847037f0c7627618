argument.invalid: "Les arguments ne sont pas valides : rien n'a été fait. Corrigez-les et refaites l'appel."
