program ranges
  use critline, only: critline_push, critline_pop
  call critline_push(label="pushed")
  call critline_pop()
end program
