package store

import "errors"

// Mark notes what a scratch store holds, and returns a function that brings it back to that. Trials use it to start
// afresh, which costs far less than to migrate another database and prepare its statements. Call it once.
func (s *Store) Mark() (rewind func() error, err error) {
	if !s.scratch {
		return nil, errors.New("only a scratch store can be rewound")
	}
	var statements []string
	var marked inBatch
	err = s.Write(func(tx *Tx) error {
		marked.head = tx.head
		tables, err := all(tx.Reader, value[string],
			`SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('head', 'aval_migrations')`)
		for _, table := range tables {
			statements = append(statements, `DELETE FROM `+table)
			rows, err := one(tx.Reader, value[int], `SELECT count(*) FROM `+table)
			if err == nil && rows > 0 {
				_, err = tx.exec(`CREATE TABLE marked_` + table + ` AS SELECT * FROM ` + table)
				statements = append(statements, `INSERT INTO `+table+` SELECT * FROM marked_`+table)
			}
			if err != nil {
				return err
			}
		}
		return err
	})
	return func() error {
		return s.Write(func(tx *Tx) error {
			for _, statement := range statements {
				if _, err := tx.exec(statement); err != nil {
					return err
				}
			}
			tx.head, tx.newEpoch = marked.head, true
			return nil
		})
	}, err
}
