package expr

import (
	"cel.dev/cel-go/common"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/parser"
)

// ownMacros are short forms of what policies say all the time: "at most three gift cards", "the payments add up to".
var ownMacros = []parser.Macro{
	reduction("count", parser.MakeFilter, "size"),
	reduction("sum", parser.MakeMap, "sum"),
}

// reduction makes list.name(x, e) stand for a function of the list that another macro makes.
func reduction(name string, collect parser.MacroExpander, function string) parser.Macro {
	return parser.NewReceiverMacro(name, 2, func(h parser.ExprHelper, list ast.Expr, args []ast.Expr) (ast.Expr, *common.Error) {
		collected, err := collect(h, list, args)
		if err != nil {
			return nil, err
		}
		return h.NewCall(function, collected), nil
	})
}
