! Named ranges for `critline record`: see critline.h. Compile this file with your program, since
! a compiled module suits only the compiler that made it.
!
!     use critline
!     call critline_push("assemble")
!     call critline_pop()
module critline
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: critline_push, critline_pop

  interface
    type(c_funptr) function dlsym(library, name) bind(c)
      import
      type(c_ptr), value :: library
      character(kind=c_char), intent(in) :: name(*)
    end function
  end interface

  abstract interface
    subroutine pusher(label, length) bind(c)
      import
      character(kind=c_char), intent(in) :: label(*)
      integer(c_size_t), value :: length
    end subroutine
    subroutine popper() bind(c)
    end subroutine
  end interface

  ! Threads that race to fill these in store the same values.
  logical, volatile :: looked = .false.
  type(c_funptr), volatile :: push_address = c_null_funptr, pop_address = c_null_funptr

contains

  recursive subroutine critline_find()
    push_address = dlsym(c_null_ptr, "critline_record_push" // c_null_char)
    pop_address = dlsym(c_null_ptr, "critline_record_pop" // c_null_char)
    looked = .true.
  end subroutine

  recursive subroutine critline_push(label)
    character(len=*), intent(in) :: label
    procedure(pusher), pointer :: push
    if (.not. looked) call critline_find()
    if (.not. c_associated(push_address)) return
    call c_f_procpointer(push_address, push)
    call push(label, int(len_trim(label), c_size_t))
  end subroutine

  recursive subroutine critline_pop()
    procedure(popper), pointer :: pop
    if (.not. looked) call critline_find()
    if (.not. c_associated(pop_address)) return
    call c_f_procpointer(pop_address, pop)
    call pop()
  end subroutine

end module
