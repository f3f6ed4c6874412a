program ranges
  use critline
  character(len=20) :: padded = "inner"
  call critline_push("outer")
  call critline_push(padded)
  call critline_pop()
  call critline_pop()
end program
