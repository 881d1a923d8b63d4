program module_test
  use, intrinsic :: iso_fortran_env, only: real64
  use tetrefine
  implicit none
  real(real64), parameter :: corners(3, 4) = reshape([0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1], [3, 4])
  integer, parameter :: cell(4, 1) = reshape([1, 2, 3, 4], [4, 1])
  real(real64), parameter :: points(3, 2) = reshape([1, 2, 3, 90, 90, 90], [3, 2])/10.0_real64
  type(tetrefine_mesh) :: mesh
  real(real64), allocatable :: x(:, :), u(:), metrics(:, :), positions(:, :)
  integer, allocatable :: cells(:, :), regions(:), faces(:, :), labels(:), inserted(:)
  integer :: stat, unit, count_before

  call mesh%create(corners, cell - 1, stat=stat)
  call expect(stat == tetrefine_invalid_input, 'indices from 0 are refused')
  call expect(mesh%error == 'cell 1 has vertex 0, but they count from 1 to 4', mesh%error)
  call mesh%refine_uniformly(1, stat=stat)
  call expect(stat == tetrefine_invalid_input, 'there is no mesh yet')

  call mesh%create(corners, cell, regions=[7], triangles=cell(1:3, :), triangle_regions=[5])
  call mesh%set_field('u', corners(1, :) + 2*corners(3, :))
  call mesh%set_field('position', corners)
  call mesh%set_field('density', [3.0_real64], on_cells=.true.)
  call mesh%refine_uniformly(1)
  call mesh%get(x, cells, regions, faces, labels)
  call expect(all(shape(cells) == [4, 8]) .and. all(regions == 7), 'eight cells in the region')
  call expect(minval(cells) == 1 .and. maxval(cells) == 10, 'vertices count from 1')
  call expect(count(labels == 5) == 4, 'four triangles in the group')
  call expect(all(x(3, pack(faces, spread(labels == 5, 1, 3))) <= 0), 'they are on the base')

  call mesh%insert(points, inserted)
  call expect(all(inserted == [11, 0]), 'one point goes in')
  call mesh%get(cells=cells)
  count_before = size(cells, 2)
  call mesh%refine_marked(cells(1, :) == cells(1, 1))
  call expect_more_cells('marks')
  call mesh%refine_to_size('0.3 + u')
  call expect_more_cells('a size')
  call mesh%get(x)
  call mesh%adapt(vertex_sizes=0.1 + 0.1*x(1, :))
  call expect_more_cells('adapting')
  call mesh%get(x)
  call mesh%error_metric(sum(x**2, dim=1), 2*size(x, 2), metrics)
  call mesh%adapt(vertex_metrics=metrics)
  call expect_more_cells('a metric')
  call mesh%adapt('0.1 +', stat=stat)
  call expect(stat == tetrefine_invalid_expression, 'a mistake in an expression')

  call mesh%renumber()
  call mesh%write('fortran.msh   ')
  call mesh%read('fortran.msh')
  call mesh%get(x, cells)
  call expect(size(cells, 2) == count_before, 'the file has all the cells')
  call mesh%get_field('u', u)
  call expect(all(abs(u - x(1, :) - 2*x(3, :)) < 1e-12), 'scalars follow')
  call mesh%get_field('position', positions)
  call expect(all(abs(positions - x) < 1e-12), 'vectors follow')
  call mesh%get_field('density', u, on_cells=.true.)
  call expect(size(u) == count_before .and. all(abs(u - 3) < 1e-12), 'cell values follow')

  open (newunit=unit, file='fortran.msh')
  close (unit, status='delete')
  call mesh%read('fortran.msh', stat=stat)
  call expect(stat /= tetrefine_ok .and. index(mesh%error, 'fortran.msh') > 0, 'a missing file')
  call mesh%destroy()

contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what

    if (.not. holds) error stop 'failed: '//what
  end subroutine

  subroutine expect_more_cells(after)
    character(*), intent(in) :: after

    call mesh%get(cells=cells)
    call expect(size(cells, 2) > count_before, 'more cells after '//after)
    count_before = size(cells, 2)
  end subroutine

end program
