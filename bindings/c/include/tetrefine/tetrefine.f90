! tetrefine for Fortran 2018. Compile this file with your program, and link with -ltetrefine_c.
!
! - Vertices and cells count from 1 in every array, given or returned, and 0 stands for none.
! - Arrays have one column an item, as vertices(3, n) and cells(4, m). All are copied.
! - A call that fails stops the program with its message, unless it is given `stat`. That is then
!   one of the statuses below, and `mesh%error` has the message.
module tetrefine
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit
  implicit none
  private

  integer, parameter, public :: tetrefine_ok = 0, tetrefine_invalid_input = 1, &
    tetrefine_invalid_expression = 2, tetrefine_invalid_mesh = 3, tetrefine_too_large = 4, &
    tetrefine_backend_error = 5, tetrefine_other_error = 6

  ! Assignment copies the handles and not the mesh, so destroy only one of the two.
  type, public :: tetrefine_mesh
    ! For the other calls of tetrefine.h, where indices count from 0.
    type(c_ptr) :: handle = c_null_ptr, context = c_null_ptr
    character(:), allocatable :: error
  contains
    procedure :: create, destroy, get, read => read_file, write => write_file
    procedure :: insert, refine_uniformly, refine_marked, refine_to_size, adapt, renumber
    procedure :: error_metric
    procedure, private :: set_scalars, set_columns, get_scalars, get_columns
    generic :: set_field => set_scalars, set_columns
    generic :: get_field => get_scalars, get_columns
  end type

  ! The structs of tetrefine.h. Each may end early, since `struct_size` tells how long it is.

  integer(c_int32_t), parameter :: int32_scalar = 2, float64_scalar = 7

  type, bind(c) :: view
    type(c_ptr) :: data = c_null_ptr
    integer(c_int32_t) :: scalar = 0, memory = 0
    integer(c_int64_t) :: rows = 0, columns = 0, row_stride = 0, column_stride = 0
  end type

  type, bind(c) :: context_options
    integer(c_size_t) :: struct_size = 0
    integer(c_int32_t) :: backend = 0, threads = 0
  end type

  type, bind(c) :: mesh_tags
    integer(c_size_t) :: struct_size = 0
    type(view) :: cell_regions, triangles, triangle_regions
  end type

  type, bind(c) :: file_options
    integer(c_size_t) :: struct_size = 0
    type(c_funptr) :: on_warning = c_null_funptr
    type(c_ptr) :: user_data = c_null_ptr, region_field = c_null_ptr
    integer(c_int32_t) :: linear = 0, tets_only = 0, mesh_only = 0
    integer(c_int32_t) :: ascii = 0, compress = 0, msh_version_2 = 0
  end type

  type, bind(c) :: size_target
    integer(c_size_t) :: struct_size = 0
    type(c_ptr) :: size = c_null_ptr
    type(view) :: vertex_sizes
  end type

  type, bind(c) :: adapt_target
    integer(c_size_t) :: struct_size = 0
    type(c_ptr) :: size = c_null_ptr, metric = c_null_ptr
    type(view) :: vertex_metrics
  end type

  type, bind(c) :: error_metric_options
    integer(c_size_t) :: struct_size = 0
    real(c_double) :: vertices = 0
  end type

  interface view_of
    module procedure view_of_reals, view_of_integers
  end interface

  interface
    integer(c_int32_t) function tetrefine_context_create(options, context) bind(c)
      import
      type(context_options), intent(in) :: options
      type(c_ptr), intent(out) :: context
    end function
    subroutine tetrefine_context_destroy(context) bind(c)
      import
      type(c_ptr), value :: context
    end subroutine
    integer(c_int32_t) function tetrefine_copy(context, from, to) bind(c)
      import
      type(c_ptr), value :: context
      type(view), value :: from, to
    end function
    type(view) function tetrefine_array_view(array) bind(c)
      import
      type(c_ptr), value :: array
    end function
    subroutine tetrefine_array_destroy(array) bind(c)
      import
      type(c_ptr), value :: array
    end subroutine
    type(c_ptr) function tetrefine_last_error() bind(c)
      import
    end function
    integer(c_int32_t) function tetrefine_mesh_create(context, vertices, cells, tags, mesh) bind(c)
      import
      type(c_ptr), value :: context
      type(view), value :: vertices, cells
      type(mesh_tags), intent(in) :: tags
      type(c_ptr), intent(out) :: mesh
    end function
    integer(c_int32_t) function tetrefine_mesh_read(context, path, options, mesh) bind(c)
      import
      type(c_ptr), value :: context
      character(kind=c_char), intent(in) :: path(*)
      type(file_options), intent(in) :: options
      type(c_ptr), intent(out) :: mesh
    end function
    integer(c_int32_t) function tetrefine_mesh_write(mesh, path, options) bind(c)
      import
      type(c_ptr), value :: mesh
      character(kind=c_char), intent(in) :: path(*)
      type(file_options), intent(in) :: options
    end function
    subroutine tetrefine_mesh_destroy(mesh) bind(c)
      import
      type(c_ptr), value :: mesh
    end subroutine
    integer(c_int32_t) function tetrefine_mesh_views(mesh, vertices, cells, neighbours) bind(c)
      import
      type(c_ptr), value :: mesh, cells, neighbours
      type(view), intent(out) :: vertices
    end function
    integer(c_int32_t) function tetrefine_mesh_cell_nodes(mesh, nodes) bind(c)
      import
      type(c_ptr), value :: mesh
      type(c_ptr), intent(out) :: nodes
    end function
    integer(c_int32_t) function tetrefine_mesh_cell_regions(mesh, regions) bind(c)
      import
      type(c_ptr), value :: mesh
      type(c_ptr), intent(out) :: regions
    end function
    integer(c_int32_t) function tetrefine_mesh_surface_faces(mesh, vertices, sides, regions) bind(c)
      import
      type(c_ptr), value :: mesh, vertices, sides, regions
    end function
    integer(c_int32_t) function tetrefine_mesh_field(mesh, domain, name, values) bind(c)
      import
      type(c_ptr), value :: mesh
      integer(c_int32_t), value :: domain
      character(kind=c_char), intent(in) :: name(*)
      type(view), intent(out) :: values
    end function
    integer(c_int32_t) function tetrefine_mesh_set_field(mesh, domain, name, values) bind(c)
      import
      type(c_ptr), value :: mesh
      integer(c_int32_t), value :: domain
      character(kind=c_char), intent(in) :: name(*)
      type(view), value :: values
    end function
    integer(c_int32_t) function tetrefine_mesh_error_metric(mesh, values, options, metrics) bind(c)
      import
      type(c_ptr), value :: mesh
      type(view), value :: values
      type(error_metric_options), intent(in) :: options
      type(c_ptr), intent(out) :: metrics
    end function
    integer(c_int32_t) function tetrefine_mesh_insert(mesh, points, options, step) bind(c)
      import
      type(c_ptr), value :: mesh, options
      type(view), value :: points
      type(c_ptr), intent(out) :: step
    end function
    integer(c_int32_t) function tetrefine_mesh_refine_uniformly(mesh, levels, options, step) bind(c)
      import
      type(c_ptr), value :: mesh, options, step
      integer(c_int32_t), value :: levels
    end function
    integer(c_int32_t) function tetrefine_mesh_refine_marked(mesh, marks, options, step) bind(c)
      import
      type(c_ptr), value :: mesh, options, step
      type(view), value :: marks
    end function
    integer(c_int32_t) function tetrefine_mesh_refine_to_size(mesh, limit, options, step) bind(c)
      import
      type(c_ptr), value :: mesh, options, step
      type(size_target), intent(in) :: limit
    end function
    integer(c_int32_t) function tetrefine_mesh_adapt(mesh, aim, options, step) bind(c)
      import
      type(c_ptr), value :: mesh, options, step
      type(adapt_target), intent(in) :: aim
    end function
    integer(c_int32_t) function tetrefine_mesh_renumber(mesh, step) bind(c)
      import
      type(c_ptr), value :: mesh, step
    end function
    integer(c_int32_t) function tetrefine_step_receipts(step, vertices, statuses, distances) bind(c)
      import
      type(c_ptr), value :: step, statuses, distances
      type(view), intent(out) :: vertices
    end function
    subroutine tetrefine_step_destroy(step) bind(c)
      import
      type(c_ptr), value :: step
    end subroutine
    integer(c_size_t) function strlen(text) bind(c)
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  ! --- Meshes ---

  ! Cells have 4 nodes, or at second order 10 in VTK's order. Triangles are faces that keep their
  ! shape and their region. The mesh that was here before is destroyed.
  subroutine create(mesh, vertices, cells, regions, triangles, triangle_regions, gpu, stat)
    class(tetrefine_mesh), intent(inout) :: mesh
    real(c_double), intent(in) :: vertices(:, :)
    integer, intent(in) :: cells(:, :)
    integer, intent(in), optional :: regions(:), triangles(:, :), triangle_regions(:)
    logical, intent(in), optional :: gpu
    integer, intent(out), optional :: stat
    real(c_double), allocatable, target :: points(:, :)
    integer(c_int32_t), allocatable, target :: nodes(:, :), faces(:, :)
    integer(c_int32_t), allocatable, target :: of_cells(:, :), of_faces(:, :)
    type(mesh_tags) :: tags

    if (has_stray(mesh, 'cell', cells, size(vertices, 2), stat)) return
    allocate (points, source=vertices)
    allocate (nodes, source=int(cells - 1, c_int32_t))
    tags%struct_size = c_sizeof(tags)
    if (present(regions)) then
      of_cells = reshape(regions, [1, size(regions)])
      tags%cell_regions = view_of(of_cells)
    end if
    if (present(triangles)) then
      if (has_stray(mesh, 'triangle', triangles, size(vertices, 2), stat)) return
      faces = triangles - 1
      tags%triangles = view_of(faces)
    end if
    if (present(triangle_regions)) then
      of_faces = reshape(triangle_regions, [1, size(triangle_regions)])
      tags%triangle_regions = view_of(of_faces)
    end if
    if (failed(mesh, start(mesh, gpu), stat)) return
    call check(mesh, tetrefine_mesh_create(mesh%context, view_of(points), view_of(nodes), tags, &
                                           mesh%handle), stat)
  end subroutine

  ! The format is that of the extension. Warnings go to the error unit.
  subroutine read_file(mesh, path, linear, mesh_only, gpu, stat)
    class(tetrefine_mesh), intent(inout) :: mesh
    character(*), intent(in) :: path
    logical, intent(in), optional :: linear, mesh_only, gpu
    integer, intent(out), optional :: stat
    type(file_options) :: options

    options = file_options(c_sizeof(options), c_funloc(print_warning), linear=flag(linear), &
                           mesh_only=flag(mesh_only))
    if (failed(mesh, start(mesh, gpu), stat)) return
    call check(mesh, tetrefine_mesh_read(mesh%context, to_c(path), options, mesh%handle), stat)
  end subroutine

  subroutine write_file(mesh, path, ascii, stat)
    class(tetrefine_mesh), intent(inout) :: mesh
    character(*), intent(in) :: path
    logical, intent(in), optional :: ascii
    integer, intent(out), optional :: stat
    type(file_options) :: options

    options = file_options(c_sizeof(options), c_funloc(print_warning), ascii=flag(ascii))
    call check(mesh, tetrefine_mesh_write(mesh%handle, to_c(path), options), stat)
  end subroutine

  subroutine destroy(mesh)
    class(tetrefine_mesh), intent(inout) :: mesh

    call tetrefine_mesh_destroy(mesh%handle)
    call tetrefine_context_destroy(mesh%context)
    mesh%handle = c_null_ptr
    mesh%context = c_null_ptr
  end subroutine

  ! Any of the arrays. The triangles are the corners of all the faces that are on the boundary,
  ! between regions, or were given. Those that were given no region have 0.
  subroutine get(mesh, vertices, cells, regions, triangles, triangle_regions, stat)
    class(tetrefine_mesh), intent(inout) :: mesh
    real(c_double), allocatable, intent(out), optional :: vertices(:, :)
    integer, allocatable, intent(out), optional :: cells(:, :), regions(:)
    integer, allocatable, intent(out), optional :: triangles(:, :), triangle_regions(:)
    integer, intent(out), optional :: stat
    type(view) :: points
    type(c_ptr), target :: array
    integer(c_int32_t), allocatable :: values(:, :)

    if (failed(mesh, tetrefine_mesh_views(mesh%handle, points, c_null_ptr, c_null_ptr), stat)) &
      return
    if (present(vertices)) then
      if (failed(mesh, fetch_reals(mesh, points, vertices), stat)) return
    end if
    if (present(cells)) then
      if (.not. fetched(tetrefine_mesh_cell_nodes(mesh%handle, array))) return
      cells = values + 1
    end if
    if (present(regions)) then
      if (.not. fetched(tetrefine_mesh_cell_regions(mesh%handle, array))) return
      regions = values(1, :)
    end if
    if (present(triangles)) then
      if (.not. fetched(tetrefine_mesh_surface_faces(mesh%handle, c_loc(array), c_null_ptr, &
                                                     c_null_ptr))) return
      triangles = values + 1
    end if
    if (present(triangle_regions)) then
      if (.not. fetched(tetrefine_mesh_surface_faces(mesh%handle, c_null_ptr, c_null_ptr, &
                                                     c_loc(array)))) return
      triangle_regions = values(1, :)
    end if

  contains

    logical function fetched(status)
      integer(c_int32_t), intent(in) :: status

      fetched = .not. failed(mesh, status, stat)
      if (.not. fetched) return
      fetched = .not. failed(mesh, fetch_integers(mesh, tetrefine_array_view(array), values), stat)
      call tetrefine_array_destroy(array)
    end function
  end subroutine

  ! --- Steps ---

  ! Makes each point a vertex. `vertices` has that of each, or 0 if it is outside or cannot go in.
  subroutine insert(mesh, points, vertices, stat)
    class(tetrefine_mesh), intent(inout) :: mesh
    real(c_double), intent(in) :: points(:, :)
    integer, allocatable, intent(out), optional :: vertices(:)
    integer, intent(out), optional :: stat
    real(c_double), allocatable, target :: copy(:, :)
    integer(c_int32_t), allocatable :: values(:, :)
    integer(c_int32_t) :: status
    type(c_ptr) :: step
    type(view) :: receipts

    allocate (copy, source=points)
    status = tetrefine_mesh_insert(mesh%handle, view_of(copy), c_null_ptr, step)
    if (status == 0) status = tetrefine_step_receipts(step, receipts, c_null_ptr, c_null_ptr)
    if (status == 0) status = fetch_integers(mesh, receipts, values)
    call tetrefine_step_destroy(step)
    if (failed(mesh, status, stat)) return
    if (present(vertices)) vertices = values(1, :) + 1
  end subroutine

  ! Splits every cell into 8, `levels` times.
  subroutine refine_uniformly(mesh, levels, stat)
    class(tetrefine_mesh), intent(inout) :: mesh
    integer, intent(in) :: levels
    integer, intent(out), optional :: stat

    call check(mesh, tetrefine_mesh_refine_uniformly(mesh%handle, int(levels, c_int32_t), &
                                                     c_null_ptr, c_null_ptr), stat)
  end subroutine

  ! Bisects each marked cell, and as few others as conformity takes.
  subroutine refine_marked(mesh, marks, stat)
    class(tetrefine_mesh), intent(inout) :: mesh
    logical, intent(in) :: marks(:)
    integer, intent(out), optional :: stat
    integer(c_int32_t), allocatable, target :: flags(:, :)

    allocate (flags(1, size(marks)))
    flags(1, :) = merge(1, 0, marks)
    call check(mesh, tetrefine_mesh_refine_marked(mesh%handle, view_of(flags), c_null_ptr, &
                                                  c_null_ptr), stat)
  end subroutine

  ! Bisects until no edge is longer than an expression, nor than the sizes at its vertices.
  subroutine refine_to_size(mesh, size, vertex_sizes, stat)
    class(tetrefine_mesh), intent(inout) :: mesh
    character(*), intent(in), optional :: size
    real(c_double), intent(in), optional :: vertex_sizes(:)
    integer, intent(out), optional :: stat
    character(:, c_char), allocatable, target :: text
    real(c_double), allocatable, target :: sizes(:, :)
    type(size_target) :: limit

    limit = target_of(size, vertex_sizes, text, sizes)
    call check(mesh, tetrefine_mesh_refine_to_size(mesh%handle, limit, c_null_ptr, c_null_ptr), &
               stat)
  end subroutine

  ! Remeshes to about those sizes, and to a metric of xx, yy, zz, xy, yz and xz at each vertex.
  ! With none, the mesh keeps its local size. Vertices may go, so all get new numbers.
  subroutine adapt(mesh, size, vertex_sizes, vertex_metrics, stat)
    class(tetrefine_mesh), intent(inout) :: mesh
    character(*), intent(in), optional :: size
    real(c_double), intent(in), optional :: vertex_sizes(:), vertex_metrics(:, :)
    integer, intent(out), optional :: stat
    character(:, c_char), allocatable, target :: text
    real(c_double), allocatable, target :: sizes(:, :), metrics(:, :)
    type(size_target), target :: lengths
    type(adapt_target) :: aim

    lengths = target_of(size, vertex_sizes, text, sizes)
    aim = adapt_target(c_sizeof(aim), c_loc(lengths), c_null_ptr, view())
    if (present(vertex_metrics)) then
      metrics = vertex_metrics
      aim%vertex_metrics = view_of(metrics)
    end if
    call check(mesh, tetrefine_mesh_adapt(mesh%handle, aim, c_null_ptr, c_null_ptr), stat)
  end subroutine

  ! Orders the vertices and the cells so that neighbours are near in memory.
  subroutine renumber(mesh, stat)
    class(tetrefine_mesh), intent(inout) :: mesh
    integer, intent(out), optional :: stat

    call check(mesh, tetrefine_mesh_renumber(mesh%handle, c_null_ptr), stat)
  end subroutine

  ! The metrics, for `adapt`, in which about so many vertices interpolate the values best.
  subroutine error_metric(mesh, values, vertices, metrics, stat)
    class(tetrefine_mesh), intent(inout) :: mesh
    real(c_double), intent(in) :: values(:)
    integer, intent(in) :: vertices
    real(c_double), allocatable, intent(out) :: metrics(:, :)
    integer, intent(out), optional :: stat
    real(c_double), allocatable, target :: copy(:, :)
    type(error_metric_options) :: options
    integer(c_int32_t) :: status
    type(c_ptr) :: array

    allocate (copy, source=reshape(values, [1, size(values)]))
    options = error_metric_options(c_sizeof(options), vertices)
    status = tetrefine_mesh_error_metric(mesh%handle, view_of(copy), options, array)
    if (status == 0) status = fetch_reals(mesh, tetrefine_array_view(array), metrics)
    call tetrefine_array_destroy(array)
    call check(mesh, status, stat)
  end subroutine

  ! --- Fields, on the vertices unless `on_cells`. They follow every step, are written to files, and
  !     can be named in expressions. ---

  subroutine set_columns(mesh, name, values, on_cells, stat)
    class(tetrefine_mesh), intent(inout) :: mesh
    character(*), intent(in) :: name
    real(c_double), intent(in) :: values(:, :)
    logical, intent(in), optional :: on_cells
    integer, intent(out), optional :: stat
    real(c_double), allocatable, target :: copy(:, :)

    allocate (copy, source=values)
    call check(mesh, tetrefine_mesh_set_field(mesh%handle, flag(on_cells), to_c(name), &
                                              view_of(copy)), stat)
  end subroutine

  subroutine set_scalars(mesh, name, values, on_cells, stat)
    class(tetrefine_mesh), intent(inout) :: mesh
    character(*), intent(in) :: name
    real(c_double), intent(in) :: values(:)
    logical, intent(in), optional :: on_cells
    integer, intent(out), optional :: stat

    call mesh%set_columns(name, reshape(values, [1, size(values)]), on_cells, stat)
  end subroutine

  subroutine get_columns(mesh, name, values, on_cells, stat)
    class(tetrefine_mesh), intent(inout) :: mesh
    character(*), intent(in) :: name
    real(c_double), allocatable, intent(out) :: values(:, :)
    logical, intent(in), optional :: on_cells
    integer, intent(out), optional :: stat
    integer(c_int32_t) :: status
    type(view) :: field

    status = tetrefine_mesh_field(mesh%handle, flag(on_cells), to_c(name), field)
    if (status == 0) status = fetch_reals(mesh, field, values)
    call check(mesh, status, stat)
  end subroutine

  ! A field of several components gives them all, item after item.
  subroutine get_scalars(mesh, name, values, on_cells, stat)
    class(tetrefine_mesh), intent(inout) :: mesh
    character(*), intent(in) :: name
    real(c_double), allocatable, intent(out) :: values(:)
    logical, intent(in), optional :: on_cells
    integer, intent(out), optional :: stat
    real(c_double), allocatable :: columns(:, :)

    call mesh%get_columns(name, columns, on_cells, stat)
    if (allocated(columns)) values = pack(columns, .true.)
  end subroutine

  ! --- Errors ---

  subroutine fail(mesh, status, message, stat)
    class(tetrefine_mesh), intent(inout) :: mesh
    integer, intent(in) :: status
    character(*), intent(in) :: message
    integer, intent(out), optional :: stat

    mesh%error = message
    if (.not. present(stat)) error stop 'tetrefine: '//message
    stat = status
  end subroutine

  subroutine check(mesh, status, stat)
    class(tetrefine_mesh), intent(inout) :: mesh
    integer(c_int32_t), intent(in) :: status
    integer, intent(out), optional :: stat

    if (present(stat)) stat = tetrefine_ok
    if (status /= 0) call fail(mesh, int(status), from_c(tetrefine_last_error()), stat)
  end subroutine

  logical function failed(mesh, status, stat)
    class(tetrefine_mesh), intent(inout) :: mesh
    integer(c_int32_t), intent(in) :: status
    integer, intent(out), optional :: stat

    call check(mesh, status, stat)
    failed = status /= 0
  end function

  ! The library's own message would count from 0.
  logical function has_stray(mesh, noun, nodes, vertex_count, stat)
    class(tetrefine_mesh), intent(inout) :: mesh
    character(*), intent(in) :: noun
    integer, intent(in) :: nodes(:, :), vertex_count
    integer, intent(out), optional :: stat
    character(120) :: message
    integer :: at(2)

    at = findloc(nodes < 1 .or. nodes > vertex_count, .true.)
    has_stray = at(1) > 0
    if (.not. has_stray) return
    write (message, '(a, 1x, i0, a, i0, a, i0)') noun, at(2), ' has vertex ', nodes(at(1), at(2)), &
      ', but they count from 1 to ', vertex_count
    call fail(mesh, tetrefine_invalid_input, trim(message), stat)
  end function

  subroutine print_warning(message, user_data) bind(c, name='')
    type(c_ptr), value :: message, user_data

    if (.not. c_associated(user_data)) write (error_unit, '(2a)') 'tetrefine: ', from_c(message)
  end subroutine

  ! --- Between Fortran and C ---

  integer(c_int32_t) function start(mesh, gpu)
    class(tetrefine_mesh), intent(inout) :: mesh
    logical, intent(in), optional :: gpu
    type(context_options) :: options

    call mesh%destroy()
    options = context_options(c_sizeof(options), backend=flag(gpu))
    start = tetrefine_context_create(options, mesh%context)
  end function

  ! It points into `text` and `sizes`.
  type(size_target) function target_of(expression, vertex_sizes, text, sizes)
    character(*), intent(in), optional :: expression
    real(c_double), intent(in), optional :: vertex_sizes(:)
    character(:, c_char), allocatable, target, intent(out) :: text
    real(c_double), allocatable, target, intent(out) :: sizes(:, :)

    target_of%struct_size = c_sizeof(target_of)
    if (present(expression)) then
      text = to_c(expression)
      target_of%size = c_loc(text)
    end if
    if (present(vertex_sizes)) then
      sizes = reshape(vertex_sizes, [1, size(vertex_sizes)])
      target_of%vertex_sizes = view_of(sizes)
    end if
  end function

  type(view) function view_of_reals(values) result(lent)
    real(c_double), allocatable, target, intent(in) :: values(:, :)

    lent = view(c_null_ptr, float64_scalar, 0, size(values, 2), size(values, 1), size(values, 1), 1)
    if (lent%rows*lent%columns > 0) lent%data = c_loc(values)
  end function

  type(view) function view_of_integers(values) result(lent)
    integer(c_int32_t), allocatable, target, intent(in) :: values(:, :)

    lent = view(c_null_ptr, int32_scalar, 0, size(values, 2), size(values, 1), size(values, 1), 1)
    if (lent%rows*lent%columns > 0) lent%data = c_loc(values)
  end function

  integer(c_int32_t) function fetch_reals(mesh, from, values)
    class(tetrefine_mesh), intent(in) :: mesh
    type(view), intent(in) :: from
    real(c_double), allocatable, target, intent(out) :: values(:, :)

    allocate (values(from%columns, from%rows))
    fetch_reals = tetrefine_copy(mesh%context, from, view_of(values))
  end function

  integer(c_int32_t) function fetch_integers(mesh, from, values)
    class(tetrefine_mesh), intent(in) :: mesh
    type(view), intent(in) :: from
    integer(c_int32_t), allocatable, target, intent(out) :: values(:, :)

    allocate (values(from%columns, from%rows))
    fetch_integers = tetrefine_copy(mesh%context, from, view_of(values))
  end function

  integer(c_int32_t) function flag(given)
    logical, intent(in), optional :: given

    flag = 0
    if (present(given)) flag = merge(1, 0, given)
  end function

  function to_c(text)
    character(*), intent(in) :: text
    character(len_trim(text) + 1, c_char) :: to_c

    to_c = trim(text)//c_null_char
  end function

  function from_c(text)
    type(c_ptr), intent(in) :: text
    character(:), allocatable :: from_c
    character(kind=c_char), pointer :: letters(:)

    call c_f_pointer(text, letters, [strlen(text)])
    allocate (character(size(letters)) :: from_c)
    from_c = transfer(letters, from_c)
  end function

end module
