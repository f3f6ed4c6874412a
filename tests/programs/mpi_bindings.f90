! The same exchange through each of MPI's three Fortran bindings, on two ranks.
subroutine with_header(rank, total)
  include 'mpif.h'
  integer :: rank, total, request, error
  call MPI_Irecv(total, 1, MPI_INTEGER, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, request, error)
  call MPI_Send(rank, 1, MPI_INTEGER, 1 - rank, 1, MPI_COMM_WORLD, error)
  call MPI_Wait(request, MPI_STATUS_IGNORE, error)
  call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
end subroutine

subroutine with_module(rank, total)
  use mpi
  integer :: rank, total, request, error
  call MPI_Irecv(total, 1, MPI_INTEGER, MPI_ANY_SOURCE, 2, MPI_COMM_WORLD, request, error)
  call MPI_Send(rank, 1, MPI_INTEGER, 1 - rank, 2, MPI_COMM_WORLD, error)
  call MPI_Wait(request, MPI_STATUS_IGNORE, error)
  call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
end subroutine

program bindings
  use mpi_f08
  integer :: rank, totals(3)
  type(MPI_Request) :: request
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call with_header(rank, totals(1))
  call with_module(rank, totals(2))
  call MPI_Irecv(totals(3), 1, MPI_INTEGER, MPI_ANY_SOURCE, 3, MPI_COMM_WORLD, request)
  call MPI_Send(rank, 1, MPI_INTEGER, 1 - rank, 3, MPI_COMM_WORLD)
  call MPI_Wait(request, MPI_STATUS_IGNORE)
  call MPI_Allreduce(MPI_IN_PLACE, totals(3), 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
  if (rank == 0) print '(3i2)', totals
  call MPI_Finalize()
end program
