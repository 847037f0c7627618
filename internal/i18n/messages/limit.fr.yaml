limit.untrusted: "L’assistant a lu un contenu extérieur, qui a pu influencer cette demande. Une personne doit la vérifier."
limit.over: "La limite pour ce type de demande est atteinte. Rien n’a été fait."
limit.too_many: "Il y a trop de demandes pour l’instant : celle-ci n’a pas été prise en compte et rien n’a été fait."
limit.destination: "Ce destinataire ou cette adresse n’est pas autorisé. Rien n’a été envoyé."
