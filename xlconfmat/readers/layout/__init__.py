"""What a grid of cells holds. Names propose and values decide; a doubt is a `Question`.

`candidates` picks the table, `header` finds where it starts, `columns` gives the roles by what
`comparing` says of the values, and `extent` tells the cases from the other rows. `matrix_search`
and `typed_matrix` do the same for a matrix of counts. `stacking` reads several tables as one.

The modules named `…_doubts` give the rival readings, each of one kind, from the rows of `evidence`.
`sortings` and `successes` serve those about right answers, and `remarks` those on the file's words.
"""
