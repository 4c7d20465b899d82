// The tokens of Stan. The input is bytes, so a comment or a string may be in any encoding.
lexer grammar StanLexer;

IDENTIFIER : [a-zA-Z] [a-zA-Z0-9_]* ;
INTEGER    : Digits ;
DOT_DIGITS : '.' Digits ;  // A real such as .5, or the field in pair.2
REAL       : Real ;
IMAGINARY  : (Digits | '.' Digits | Real) 'i' ;
STRING     : '"' ~["\r\n]* '"' ;

fragment Digits   : [0-9]+ ('_' [0-9]+)* ;
fragment Exponent : [eE] [+-]? Digits ;
fragment Real     : Digits '.' Digits? Exponent? | '.'? Digits Exponent ;

LEFT_BRACE    : '{' ;
RIGHT_BRACE   : '}' ;
LEFT_PAREN    : '(' ;
RIGHT_PAREN   : ')' ;
LEFT_BRACKET  : '[' ;
RIGHT_BRACKET : ']' ;
COMMA         : ',' ;
SEMICOLON     : ';' ;
BAR           : '|' ;
QUESTION      : '?' ;
COLON         : ':' ;
TILDE         : '~' ;

OR               : '||' ;
AND              : '&&' ;
EQUAL            : '==' ;
NOT_EQUAL        : '!=' ;
LESS             : '<' ;
LESS_EQUAL       : '<=' ;
GREATER          : '>' ;
GREATER_EQUAL    : '>=' ;
PLUS             : '+' ;
MINUS            : '-' ;
TIMES            : '*' ;
DIVIDE           : '/' ;
MODULO           : '%' ;
ELEMENT_TIMES    : '.*' ;
ELEMENT_DIVIDE   : './' ;
INT_DIVIDE       : '%/%' ;
LEFT_DIVIDE      : '\\' ;
NOT              : '!' ;
POWER            : '^' ;
ELEMENT_POWER    : '.^' ;
TRANSPOSE        : '\'' ;

ASSIGN                : '=' ;
PLUS_ASSIGN           : '+=' ;
MINUS_ASSIGN          : '-=' ;
TIMES_ASSIGN          : '*=' ;
DIVIDE_ASSIGN         : '/=' ;
ELEMENT_TIMES_ASSIGN  : '.*=' ;
ELEMENT_DIVIDE_ASSIGN : './=' ;

HASH          : '#' ;  // The scanner reads the rest of an #include, or of an old comment
LINE_COMMENT  : '//' ~[\r\n]* -> skip ;
BLOCK_COMMENT : '/*' (~'*' | '*'+ ~[*/])* '*'+ '/' -> skip ;
OPEN_COMMENT  : '/*' ;

// ASCII white space, then in UTF-8: U+00A0, U+2000 to U+200B, U+2028, U+2029, U+202F, U+205F, U+3000
// and the byte order mark.
SPACE
  : ( [ \t\r\n\f\u000B]
    | '\u00C2\u00A0'
    | '\u00E2\u0080' [\u0080-\u008B\u00A8\u00A9\u00AF]
    | '\u00E2\u0081\u009F'
    | '\u00E3\u0080\u0080'
    | '\u00EF\u00BB\u00BF'
    )+ -> skip
  ;

UNEXPECTED : . ;

// The lexer never enters this mode. The scanner (compiler/frontend/scanner.h) gives these types to the
// tokens above, from their text and their neighbours. That keeps the automaton, which every process builds
// afresh, small; it lets old programs use the newer keywords as names; and it makes the parser LL(1).
mode RETAGGED;

FUNCTIONS   : 'functions' ;
DATA        : 'data' ;
TRANSFORMED : 'transformed' ;
PARAMETERS  : 'parameters' ;
MODEL       : 'model' ;
GENERATED   : 'generated' ;
QUANTITIES  : 'quantities' ;

IF       : 'if' ;
ELSE     : 'else' ;
WHILE    : 'while' ;
FOR      : 'for' ;
IN       : 'in' ;
BREAK    : 'break' ;
CONTINUE : 'continue' ;
RETURN   : 'return' ;
PROFILE  : 'profile' ;

VOID  : 'void' ;
ARRAY : 'array' ;
TUPLE : 'tuple' ;

ARROW      : '<-' ;
TYPE_NAME  : '<type>' ;   // int, vector, simplex and the rest of compiler/frontend/type_names.cpp
ARRAY_OPEN : '<array>' ;  // The { of an array expression, as opposed to that of a block
